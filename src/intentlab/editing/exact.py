"""Checking an edit's sentences and images with exact CLIP, in place of the surrogate."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from intentlab.agents.rollouts import EPISODE_STEPS, roll
from intentlab.analysis.intervals import Estimate, mean_interval
from intentlab.arrays import Array
from intentlab.editing.guarded import WORTHWHILE
from intentlab.editing.outcomes import LIVE_RETURN
from intentlab.goals.resolve import Goal, Goals

FRAMES = 48  # of the base and of the edit


@dataclass(frozen=True)
class ExactCheck:
    """Returns estimated from a seeded sample of rendered frames."""

    name: str
    base: Estimate
    edited: Estimate
    holds: bool


class ExactJudge:
    def __init__(self, goals: Goals, pair: Sequence[Goal], seeds: Sequence[int], floor: float) -> None:
        self._goals, self._pair, self._seeds, self._floor = goals, pair, seeds, floor
        self._known: dict[bytes, tuple[Array, Array]] = {}

    def _sample(self, z: Array) -> tuple[Array, Array]:
        """Embeddings of frames, and their qpos."""
        if z.tobytes() not in self._known:
            qpos, words = roll(self._goals.agent, z, self._seeds).flat.qpos, self._goals.words
            rows = np.random.default_rng(0).choice(len(qpos), FRAMES, replace=False)
            self._known[z.tobytes()] = words.studio.embed(words.clip, qpos[rows]), qpos[rows]
        return self._known[z.tobytes()]

    def __call__(self, base: Array, edited: Array) -> list[ExactCheck]:
        """A wanted pose fails if it is clearly under the floor. An unwanted one fails unless it is less, or absent."""
        checks = []
        for at, goal in enumerate(self._pair):
            if goal.reading:
                rewards = (goal.reading.exact(*self._sample(z)) for z in (base, edited))
                before, after = (mean_interval(EPISODE_STEPS * sample, (0, EPISODE_STEPS)) for sample in rewards)
                lessened = after.mean <= max(WORTHWHILE * before.mean, LIVE_RETURN)
                holds = lessened if at else after.high >= self._floor * before.mean
                checks.append(ExactCheck(goal.name, before, after, holds))
        return checks
