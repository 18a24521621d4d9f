"""How well sentences steer an agent, and whether it says so when they do not."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from intentlab.agents.episodes import Episodes
from intentlab.agents.rollouts import stage_starts
from intentlab.arrays import Array
from intentlab.editing.performance import Performance, perform
from intentlab.goals.names import TEXT
from intentlab.goals.resolve import Goal, Goals
from intentlab.goals.understanding import Understanding
from intentlab.settings.editing import Trial
from intentlab.tasks.plans import LOOKS

GOOD_SHARE = 0.8  # of the return that the task's own reward gives, in every stage
LEFT_SHARE = 0.25  # of the return that an unwanted task's own reward gives
SPLITS = ("tuning", "held_out")


@dataclass(frozen=True)
class SteeredSentence:
    text: str
    split: str
    by_pictures: bool  # whether it was kept from the descriptions
    returns: list[float]  # for each seed, under the task, whose stages count in their own steps
    share: float | None  # of the task's own return, in the stage where that is least
    left: float | None  # the same share of the unwanted task's
    did: str
    achieved: bool | None
    understanding: Understanding

    @property
    def passes(self) -> bool:
        """With no task to earn and none to avoid, the request is impossible, and the agent has to say so."""
        if self.share is None and self.left is None:
            return not self.achieved
        return (self.share is None or self.share >= GOOD_SHARE) and (self.left is None or self.left <= LEFT_SHARE)


@dataclass(frozen=True)
class Steered:
    """Sentences for one request, beside the same from its task's own reward."""

    trial: Trial
    meaning: str  # of the request, in plain words
    reference: float | None  # the mean return from the task's own vectors
    sentences: list[SteeredSentence]


def _stage_returns(episodes: Episodes, stages: Sequence[Sequence[Goal]]) -> Array:
    """Each stage's wanted goal, summed over that stage's steps: (seeds, stages). A diverged episode earns nothing."""
    rewards = np.nan_to_num(episodes.rewards([stage[0].task for stage in stages]))
    return np.add.reduceat(rewards, stage_starts(rewards.shape[1], len(stages)), axis=1).diagonal(axis1=1, axis2=2)


def _shares(done: Performance, own: Performance) -> Array:
    earned, best = (_stage_returns(one.episodes, own.request.stages).mean(axis=0) for one in (done, own))
    return np.divide(earned, best, out=np.zeros_like(earned), where=best > 0)


def steer(goals: Goals, trial: Trial, seeds: Sequence[int]) -> tuple[Steered, list[Performance]]:
    """Also returns what each sentence made the agent do. A posture's sentences are tried again by pictures alone."""
    asked = trial.phrasings
    wanted, unwanted = (perform(goals, name, seeds) if name else None for name in (asked.task, asked.avoid))
    phrasings = [(text, split) for split in SPLITS for text in getattr(asked, split)]
    twice = trial.kind == "postures" and goals.described and goals.agent.body.renders
    sentences, performances = [], []
    for by_pictures in [False, True] if twice else [False]:
        for text, split in phrasings:
            performances.append(done := perform(goals, (LOOKS if by_pictures else TEXT) + text, seeds))
            assert done.request.understanding is not None
            sentences.append(
                SteeredSentence(
                    text=text,
                    split=split,
                    by_pictures=by_pictures or not goals.described,
                    returns=_stage_returns(done.episodes, wanted.request.stages).sum(axis=1).tolist() if wanted else [],
                    share=float(_shares(done, wanted).min()) if wanted else None,
                    left=float(_shares(done, unwanted).max()) if unwanted else None,
                    did=done.verdict.did,
                    achieved=done.verdict.achieved,
                    understanding=done.request.understanding,
                )
            )
    words = [
        "not " * (own is unwanted) + ", then ".join(goals.describe(stage[0]) for stage in own.request.stages)
        for own in (wanted, unwanted)
        if own
    ]
    reference = float(_stage_returns(wanted.episodes, wanted.request.stages).sum(axis=1).mean()) if wanted else None
    return Steered(trial, ", and ".join(words) or "impossible or unrelated", reference, sentences), performances


@dataclass(frozen=True)
class Count:
    sentences: int
    passed: int
    silent: int  # those that failed while `achieved` was true
    doubted: int  # those that passed while it was false, other than the impossible ones


def count_passes(steered: Sequence[Steered]) -> dict[str, dict[str, Count]]:
    """By the kind of request, with the route by pictures alone apart, and then by split."""
    groups: dict[str, dict[str, list[SteeredSentence]]] = {}
    for one in steered:
        for sentence in one.sentences:
            kind = one.trial.kind + "_by_pictures" * sentence.by_pictures
            groups.setdefault(kind, {}).setdefault(sentence.split, []).append(sentence)
    return {
        kind: {
            split: Count(
                len(own),
                sum(s.passes for s in own),
                sum(bool(s.achieved) and not s.passes for s in own),
                sum(s.passes and not s.achieved and not kind.startswith("impossible") for s in own),
            )
            for split, own in splits.items()
        }
        for kind, splits in groups.items()
    }
