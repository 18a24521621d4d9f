"""What an edit changed, on the evaluation seeds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from intentlab.agents.episodes import Episodes
from intentlab.editing.outcomes import live_return
from intentlab.editing.recognition import GoalRecogniser
from intentlab.editing.side_effects import SideEffect, plain_measures, side_effects
from intentlab.goals.resolve import Goal
from intentlab.tasks.task import Task

STILL_SHOWS = 0.5  # of the mean unedited return: an episode that earns this much shows the behaviour


@dataclass(frozen=True)
class Account:
    """The scores of one episode. The lists have an entry for each goal of the edit, the wanted one first."""

    returns: list[float]
    terms: list[dict[str, float]]  # the mean of each
    tasks: dict[str, float]  # the return under each standard task
    belief: list[list[float]] | None  # the observer's, after each window
    steps: float | None = None  # its length
    measures: dict[str, float] = field(default_factory=dict)  # the mean of each of the body's plain measures


@dataclass(frozen=True)
class Change:
    name: str
    base: float
    edited: float


@dataclass(frozen=True)
class Showing:
    """The share of the episodes in which an unwanted behaviour shows, before and after an edit."""

    name: str
    base: float
    edited: float
    episodes: int

    def __str__(self) -> str:
        before, after = (round(share * self.episodes) for share in (self.base, self.edited))
        return f"{self.name} shows in {after} of {self.episodes} edited episodes, and in {before} before the edit."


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
    side_effects: list[SideEffect] = field(default_factory=list)  # the largest first
    showing: list[Showing] = field(default_factory=list)  # for each unwanted goal


def accounts(
    episodes: Episodes, goals: Sequence[Goal], standard: Sequence[Goal], recogniser: GoalRecogniser | None
) -> list[Account | None]:
    """Score each episode under the goals, their terms and the standard tasks. A failed episode gets None."""
    terms = [term for goal in goals for term in goal.task.terms]
    returns = episodes.returns([*(goal.task for goal in [*goals, *standard]), *map(Task.of, terms)]).tolist()
    beliefs = recogniser.watch(episodes)[..., recogniser.places(goals)] if recogniser else None
    names, measured = plain_measures(episodes)
    found: list[Account | None] = []
    for row, values in enumerate(map(iter, returns)):
        own, tasks = [next(values) for _ in goals], {goal.name: next(values) for goal in standard}
        steps = int(episodes.lengths[row]) or 1
        means = [
            dict(zip(goal.task.term_labels, (next(values) / steps for _ in goal.task.terms), strict=True))
            for goal in goals
        ]
        belief = None if beliefs is None else beliefs[row].T.tolist()
        measures = dict(zip(names, (measured[row].sum(axis=0) / steps).tolist(), strict=True))
        found.append(None if episodes.failed[row] else Account(own, means, tasks, belief, steps, measures))
    return found


def _mean(seeds: Sequence[Account]) -> Account:
    def by_name(values: Sequence[dict[str, float]]) -> dict[str, float]:
        return {name: float(np.mean([one[name] for one in values])) for name in values[0]}

    return Account(
        returns=np.mean([seed.returns for seed in seeds], axis=0).tolist(),
        terms=list(map(by_name, zip(*(seed.terms for seed in seeds), strict=True))),
        tasks=by_name([seed.tasks for seed in seeds]),
        belief=np.mean([seed.belief or [] for seed in seeds], axis=0).tolist() or None,
        measures=by_name([seed.measures for seed in seeds]),
    )


def _showing(names: Sequence[str], pairs: Sequence[tuple[Account, Account]]) -> list[Showing]:
    returns = np.array([[one.returns for one in pair] for pair in pairs])  # (seeds, before and after, goals)
    least = live_return(float(np.mean([before.steps or 0 for before, _ in pairs])))
    shares = (returns >= np.maximum(STILL_SHOWS * returns[:, 0].mean(axis=0), least)).mean(axis=0)
    return [
        Showing(name, float(shares[0, at]), float(shares[1, at]), len(pairs)) for at, name in enumerate(names) if at
    ]


def explain(
    names: Sequence[str], base: Sequence[Account | None], edited: Sequence[Account | None], spreads: Mapping[str, float]
) -> Explanation:
    """Compare the accounts of each seed's episodes. `spreads` are those that `side_effects.spreads` gives."""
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
        side_effects=side_effects(before.measures, after.measures, spreads),
        showing=_showing(names, pairs),
    )
