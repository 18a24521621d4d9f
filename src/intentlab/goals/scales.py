"""Telling the user that a reward function left [0, 1], and what was done about it."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from intentlab.agents.episodes import Episodes
from intentlab.goals.resolve import Goal
from intentlab.tasks.functions import Rescaled, in_unit_range
from intentlab.tasks.task import Task, Term


class ScaleWarning(UserWarning):
    """A reward function was rescaled."""


@dataclass(frozen=True)
class Scale:
    """A reward function r that is scored as `formula`, and its mean returns in its own units."""

    name: str
    formula: str
    own_returns: dict[str, float]

    def __str__(self) -> str:
        returns = " and ".join(f"{value:.4g} {when}".strip() for when, value in self.own_returns.items())
        return (
            f"The reward {self.name} leaves [0, 1], so it is scored as {self.formula}. "
            f"In its own units its return is {returns}."
        )


def scales(goals: Sequence[Goal], episodes: Mapping[str, Episodes]) -> list[Scale]:
    """The goals' reward functions that leave [0, 1] on the inference states or in `episodes`. Each gives a warning."""
    found = []
    names = {factor: factor.name for goal in goals for factor in goal.task.terms}
    names |= {goal.task.terms[0]: goal.name for goal in goals if len(goal.task.terms) == 1}
    for factor, name in names.items():
        if isinstance(scaled := factor.function, Rescaled):
            own = Task.of(Term(factor.name, scaled.reward))
            rewards = {when: some[~some.failed].rewards([own]) for when, some in episodes.items()}
            if scaled != Rescaled(scaled.reward) or not all(map(in_unit_range, rewards.values())):
                returns = {when: float(r.sum() / len(r)) if len(r) else np.nan for when, r in rewards.items()}
                found.append(Scale(name, scaled.formula, returns))
                warnings.warn(str(found[-1]), ScaleWarning, stacklevel=2)
    return found
