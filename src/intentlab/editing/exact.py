"""Checking an edit's sentences and images with exact CLIP, in place of the surrogate."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from intentlab.agents.episodes import Episodes
from intentlab.agents.rollouts import roll
from intentlab.analysis.intervals import Estimate, mean_interval
from intentlab.arrays import Array
from intentlab.editing.outcomes import live_return
from intentlab.editing.shortlist import WORTHWHILE
from intentlab.goals.portraits import pictures
from intentlab.goals.resolve import Goal, Goals

FRAMES = 48  # of the base and of the edit


@dataclass(frozen=True)
class ExactCheck:
    """Returns estimated from a seeded sample of rendered frames."""

    name: str
    base: Estimate
    edited: Estimate
    holds: bool


def exact_returns(goals: Goals, pair: Sequence[Goal], episodes: Episodes) -> dict[int, Estimate]:
    """The return of each goal that is a sentence or an image, by its place in `pair`."""
    readings, episodes = {at: goal.reading for at, goal in enumerate(pair) if goal.reading}, episodes[~episodes.failed]
    if not readings or not len(episodes):
        return {}
    steps, total = float(episodes.lengths.mean()), episodes.lengths.sum()
    rows = np.sort(np.random.default_rng(0).choice(total, min(FRAMES, total), replace=False))
    embeddings, states = goals.words.clip.frames(pictures(episodes, rows)), episodes.flat[rows]
    return {at: mean_interval(steps * one.exact(embeddings, states), (0, steps)) for at, one in readings.items()}


def exact_checks(
    pair: Sequence[Goal], base: dict[int, Estimate], edited: dict[int, Estimate], floor: float, steps: float
) -> list[ExactCheck]:
    """A wanted pose fails if it is clearly under the floor. An unwanted one fails unless it is less, or absent."""
    checks = []
    for at in sorted(base.keys() & edited.keys()):
        lessened = edited[at].mean <= max(WORTHWHILE * base[at].mean, live_return(steps))
        holds = lessened if at else edited[at].high >= floor * base[at].mean
        checks.append(ExactCheck(pair[at].name, base[at], edited[at], holds))
    return checks


class ExactVeto:
    """Refuses a candidate whose exact checks fail on the confirmation seeds. Goals with no pictures pass."""

    def __init__(self, goals: Goals, pair: Sequence[Goal], base: Array, seeds: Sequence[int], floor: float) -> None:
        self._goals, self._pair, self._base, self._seeds, self._floor = goals, pair, base, seeds, floor
        self._known: dict[bytes, tuple[dict[int, Estimate], float]] = {}

    def _returns(self, z: Array) -> tuple[dict[int, Estimate], float]:
        if z.tobytes() not in self._known:
            episodes = roll(self._goals.agent, z, self._seeds)
            self._known[z.tobytes()] = exact_returns(self._goals, self._pair, episodes), episodes.lengths.mean()
        return self._known[z.tobytes()]

    def checks(self, z: Array) -> list[ExactCheck]:
        if not any(goal.reading for goal in self._pair):
            return []
        (before, steps), (after, _) = self._returns(self._base), self._returns(z)
        return exact_checks(self._pair, before, after, self._floor, steps)

    def __call__(self, z: Array) -> bool:
        return not all(check.holds for check in self.checks(z))
