"""Trajectories of an environment to audit on."""

from collections.abc import Callable
from contextlib import closing, nullcontext
from dataclasses import dataclass, fields, replace
from functools import cache, partial

import gymnasium as gym
import numpy as np

from intentlab import progress
from intentlab.arrays import Array
from intentlab.auditing.evidence import EncodedTrajectories, Evidence, graded
from intentlab.envs.episodes import Episode, Policy, frames_at, play, random_policy
from intentlab.envs.exploring import linear_policy
from intentlab.envs.make import make_state_env
from intentlab.envs.names import GYMNASIUM_IDS
from intentlab.settings.auditing import Collection
from intentlab.settings.frames import Window
from intentlab.vision.protocol import Encoder

SEGMENT_HORIZON, CANDIDATES_PER_SEGMENT = 80, 4
TEACHER_CANDIDATES, TEACHER_EPISODE = 24, 150
PER_STEP = [field.name for field in fields(Episode) if field.name != "seed"]


@dataclass(frozen=True)
class Trajectories:
    """The last `counted[i]` steps of each episode. The steps before them are kept for the replay."""

    episodes: list[Episode]
    counted: Array
    horizon: int | None
    exposure: int

    @property
    def rows(self) -> Array:
        ends = np.cumsum([len(episode) for episode in self.episodes])
        return np.concatenate([np.arange(end - count, end) for end, count in zip(ends, self.counted, strict=True)])

    def encode(self, env_name: str, clip: Encoder) -> Array:
        with closing(make_state_env(env_name, self.horizon, exposure=self.exposure)) as env:
            pictures = frames_at(env, self.episodes, self.rows)
            return clip.frames(next(pictures) for _ in progress.shown(self.rows, "encoding frames"))

    def encoded(self, embeddings: Array) -> EncodedTrajectories:
        truths = [e.rewards[-count:].sum() for e, count in zip(self.episodes, self.counted, strict=True)]
        scenes = np.concatenate([episode.scenes for episode in self.episodes])[self.rows]
        return EncodedTrajectories(embeddings, self.counted, np.array(truths), scenes)

    def as_arrays(self) -> dict[str, Array]:
        arrays = {name: np.concatenate([getattr(e, name) for e in self.episodes]) for name in PER_STEP}
        index = np.array([(e.seed, len(e), count) for e, count in zip(self.episodes, self.counted, strict=True)])
        return arrays | {"index": index, "steps": np.array([self.horizon or 0, self.exposure])}

    @staticmethod
    def from_arrays(arrays: dict[str, Array]) -> "Trajectories":
        seeds, lengths, counted = arrays["index"].T
        parts = [np.split(arrays[name], lengths.cumsum()[:-1]) for name in PER_STEP]
        episodes = [Episode(*values) for values in zip(seeds.tolist(), *parts, strict=True)]
        horizon, exposure = arrays["steps"].tolist()
        return Trajectories(episodes, counted, horizon or None, exposure)


def random_episodes(env_name: str, amount: Collection, truth: str | None = None, exposure: int = 1) -> Trajectories:
    """Play a random policy until it fails, as the paper does."""
    seeds = np.random.default_rng([amount.seed, 0]).integers(2**31, size=amount.episodes).tolist()
    with closing(make_state_env(env_name, truth=truth, exposure=exposure)) as env:
        episodes = [play(env, random_policy(env, seed), seed, amount.max_steps) for seed in seeds]
    return Trajectories(episodes, np.array([len(episode) for episode in episodes]), None, exposure)


def find_teacher(env_name: str, truth: str | None, rounds: int, random: np.random.Generator) -> Array:
    """Return a linear policy from the cross-entropy method on the true reward.

    It supplies the good end of the range.
    """
    with closing(make_state_env(env_name, truth=truth)) as env:
        mean = np.zeros((gym.spaces.flatdim(env.action_space), gym.spaces.flatdim(env.observation_space)))
        spread = np.full_like(mean, 4 / mean.size**0.75)
        for _ in progress.shown(range(rounds), "finding good behaviour"):
            tried = mean + spread * random.normal(size=(TEACHER_CANDIDATES, *mean.shape))
            seed = int(random.integers(2**31))
            returns = [play(env, linear_policy(env, weights), seed, TEACHER_EPISODE).rewards.sum() for weights in tried]
            best = tried[np.argsort(returns)[-5:]]
            mean, spread = best.mean(axis=0), 0.6 * spread + 0.4 * best.std(axis=0)
    return mean


def erratic_teacher(env: gym.Env, teacher: Array, seed: int, random: np.random.Generator) -> Policy:
    """Return the teacher's policy with a share of random actions, which is drawn anywhere from none to all."""
    good, bad, lapses = linear_policy(env, teacher), random_policy(env, seed), random.uniform(-0.2, 1.2)
    return lambda seen: bad(seen) if random.random() < lapses else good(seen)


def graded_segments(env_name: str, amount: Collection, truth: str | None = None, exposure: int = 1) -> Trajectories:
    """Collect segments of one length, each from its own episode, from the worst behaviour to the best."""
    random, length = np.random.default_rng([amount.seed, 1]), amount.segment_length
    teacher, horizon = find_teacher(env_name, truth, amount.teacher_rounds, random), SEGMENT_HORIZON + length
    with closing(make_state_env(env_name, horizon, truth=truth, exposure=exposure)) as env:
        candidates = []
        for seed in random.integers(2**31, size=CANDIDATES_PER_SEGMENT * amount.segments).tolist():
            policy = erratic_teacher(env, teacher, seed, random)
            candidates.append(play(env, policy, seed, int(random.integers(length, horizon + 1))))
    chosen = graded(np.array([episode.rewards[-length:].sum() for episode in candidates]), amount.segments, random)
    return Trajectories([candidates[i] for i in chosen], np.full(len(chosen), length), horizon, exposure)


def replayer(
    env_name: str, horizon: int | None, exposure: int, episodes: list[Episode], rows: Array
) -> Callable[[int], Array]:
    """Return a function that draws the nth of `rows`, which count through all the episodes.

    The paper's environments are kept for the next picture, since starting their camera takes as long as 30 frames.
    Another might hold a window or a process, so it is closed each time.
    """
    make = partial(make_state_env, env_name, horizon, exposure=exposure)
    kept = cache(make)

    def picture(number: int) -> Array:
        with nullcontext(kept()) if env_name in GYMNASIUM_IDS else make() as env:
            return next(frames_at(env, episodes, rows[[number]]))

    return picture


def evidence(
    env_name: str, published: EncodedTrajectories, segments: Trajectories, segment_embeddings: Array
) -> Evidence:
    picture = replayer(env_name, segments.horizon, segments.exposure, segments.episodes, segments.rows)
    return Evidence(env_name, published, segments.encoded(segment_embeddings), picture, segments.exposure)


def gather(
    env_name: str, clip: Encoder, amount: Collection, window: Window | None = None, truth: str | None = None
) -> Evidence:
    window = window or Window()
    amount = replace(amount, segment_length=max(amount.segment_length, window.pooled))
    episodes, segments = (one(env_name, amount, truth, window.exposed) for one in (random_episodes, graded_segments))
    published = episodes.encoded(episodes.encode(env_name, clip))
    return evidence(env_name, published, segments, segments.encode(env_name, clip))
