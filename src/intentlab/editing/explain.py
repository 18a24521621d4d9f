"""What an edit changed, on the evaluation seeds."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from intentlab.agents.episodes import Episodes
from intentlab.editing.audience import Audience
from intentlab.goals.resolve import Goal
from intentlab.tasks.task import Task


@dataclass(frozen=True)
class Account:
    """One episode. The lists have an entry for each goal of the edit, the wanted one first."""

    returns: list[float]
    terms: list[dict[str, float]]  # the mean of each
    tasks: dict[str, float]  # the return under each standard task
    belief: list[list[float]] | None  # the observer's, after each window
    steps: float | None = None  # its length


@dataclass(frozen=True)
class Change:
    name: str
    base: float
    edited: float


@dataclass(frozen=True)
class Belief:
    """P(goal | behaviour so far) after each window, averaged over seeds."""

    name: str
    base: list[float]
    edited: list[float]


@dataclass(frozen=True)
class Explanation:
    goals: list[Change]
    terms: list[list[Change]]
    tasks: list[Change]  # the largest change first
    beliefs: list[Belief]
    diverged: int  # seeds that are left out because an episode failed


def accounts(
    episodes: Episodes, goals: Sequence[Goal], standard: Sequence[Goal], audience: Audience | None
) -> list[Account | None]:
    """None for a failed episode."""
    terms = [term for goal in goals for term in goal.task.terms]
    returns = episodes.returns([*(goal.task for goal in [*goals, *standard]), *map(Task.of, terms)]).tolist()
    beliefs = audience.watch(episodes)[..., audience.places(goals)] if audience else None
    found: list[Account | None] = []
    for row, values in enumerate(map(iter, returns)):
        own, tasks = [next(values) for _ in goals], {goal.name: next(values) for goal in standard}
        steps = int(episodes.lengths[row]) or 1
        means = [
            dict(zip(goal.task.term_labels, (next(values) / steps for _ in goal.task.terms), strict=True))
            for goal in goals
        ]
        belief = None if beliefs is None else beliefs[row].T.tolist()
        found.append(None if episodes.failed[row] else Account(own, means, tasks, belief, steps))
    return found


def _mean(seeds: Sequence[Account]) -> Account:
    def by_name(values: Sequence[dict[str, float]]) -> dict[str, float]:
        return {name: float(np.mean([one[name] for one in values])) for name in values[0]}

    return Account(
        returns=np.mean([seed.returns for seed in seeds], axis=0).tolist(),
        terms=list(map(by_name, zip(*(seed.terms for seed in seeds), strict=True))),
        tasks=by_name([seed.tasks for seed in seeds]),
        belief=np.mean([seed.belief or [] for seed in seeds], axis=0).tolist() or None,
    )


def explain(names: Sequence[str], base: Sequence[Account | None], edited: Sequence[Account | None]) -> Explanation:
    """`base` and `edited` have an account for each seed."""
    pairs = [(before, after) for before, after in zip(base, edited, strict=True) if before and after]
    if not pairs:
        return Explanation([Change(name, np.nan, np.nan) for name in names], [[] for _ in names], [], [], len(base))

    before, after = (_mean(side) for side in zip(*pairs, strict=True))

    def changes(old: dict[str, float], new: dict[str, float]) -> list[Change]:
        return [Change(name, old[name], new[name]) for name in old]

    return Explanation(
        goals=list(map(Change, names, before.returns, after.returns)),
        terms=list(map(changes, before.terms, after.terms)),
        tasks=sorted(changes(before.tasks, after.tasks), key=lambda moved: -abs(moved.edited - moved.base)),
        beliefs=list(map(Belief, names, before.belief or [], after.belief or [])),
        diverged=len(base) - len(pairs),
    )
