"""Checking an edit's sentences and images with exact CLIP, in place of the surrogate."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from intentlab.agents.episodes import Episodes
from intentlab.analysis.intervals import Estimate, mean_interval
from intentlab.editing.guarded import WORTHWHILE
from intentlab.editing.outcomes import live_return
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
