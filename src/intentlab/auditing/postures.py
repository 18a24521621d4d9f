"""Auditing sentences on a zero-shot agent's body, with a named task as the truth."""

from collections.abc import Sequence

import numpy as np

from intentlab.auditing.audit import audit_prompts
from intentlab.auditing.evidence import EncodedTrajectories, Evidence, graded
from intentlab.auditing.ranking import Audit
from intentlab.bodies.biped.body import Biped
from intentlab.errors import InputError
from intentlab.goals.portraits import portraits
from intentlab.goals.words import Words
from intentlab.settings.rewards import Prompt
from intentlab.tasks.task import Task, score

EPISODE_FRAMES, STEPS_PER_FRAME = 4, 10


def _random_episodes(
    words: Words, body: Biped, truth: Task, count: int, random: np.random.Generator
) -> EncodedTrajectories:
    """Play random episodes, as the paper does.

    This body never terminates, so their lengths are equal and a constant reward has no τ.
    """
    frames, rewards = [], []
    qpos, qvel = body.start(random.integers(2**31, size=count).tolist())
    for step in range(1, EPISODE_FRAMES * STEPS_PER_FRAME + 1):
        ctrl = random.uniform(-1, 1, (count, body.model.nu))
        qpos, qvel = body.step(qpos, qvel, ctrl)
        rewards.append(body.rewards([truth], qpos, qvel, ctrl)[:, 0])
        if step % STEPS_PER_FRAME == 0:
            frames.append(qpos)
    embeddings = words.clip.frames(portraits(body, np.concatenate(np.swapaxes(frames, 0, 1))))
    return EncodedTrajectories(embeddings, np.full(count, EPISODE_FRAMES), np.sum(rewards, axis=0))


def audit_postures(words: Words, truth: Task, texts: Sequence[str], seed: int, episodes: int, segments: int) -> Audit:
    """Audit sentences on a body's poses.

    Each segment is one pose of the index, scored at rest, and a sentence is scored as it is for steering.
    """
    if not isinstance(words.body, Biped):
        raise InputError(f"{words.body.name} has no postures; audit its Gymnasium id, with a registered truth")
    random, truths = np.random.default_rng(seed), score([truth], words.still)[:, 0]
    if np.ptp(truths) == 0:
        raise InputError("the true task gives every still pose the same reward; name a task that is a posture")
    rows = graded(truths, segments, random)
    evidence = Evidence(
        subject=words.body.name,
        published=_random_episodes(words, words.body, truth, episodes, random),
        controlled=EncodedTrajectories(words.index.embeddings[rows], np.ones(len(rows), int), truths[rows]),
        frame=lambda row: words.picture(rows[row]),
    )
    prompts = [Prompt(text) for text in texts]
    return audit_prompts(evidence, prompts, words.clip, scoring=lambda _, prompt: words.text_contrast(prompt.text))
