"""Rewards as products of named terms."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from intentlab.arrays import Array
from intentlab.errors import InputError, unknown
from intentlab.states import Measures
from intentlab.user_code import BatchFunction, name_of, required_arguments

ROUNDING = 1e-6


def numbered(names: Sequence[str]) -> list[str]:
    """The names, with a number after each that occurs more than once."""
    return [f"{n} ({names[:at].count(n) + 1})" if names.count(n) > 1 else n for at, n in enumerate(names)]


def call_reward(reward: BatchFunction, measures: Measures, count: int, arguments: Sequence[Any] = ()) -> Array:
    """Call a reward that takes `count` values before its `arguments`: the measures, or observations and actions."""
    if count > 2:
        raise InputError(f"{reward.label} must take (observations, actions), or (measures) alone")
    given = (measures.observation.astype(np.float64), measures.ctrl) if count == 2 else (measures,)
    return reward(*given, *arguments, shape=(len(measures.ctrl),))


@dataclass(frozen=True)
class Term:
    """A factor in [0, 1]: `function(measures, *arguments)` or `function(observations, actions, *arguments)`."""

    name: str
    function: Callable[..., Array]
    arguments: tuple[Hashable, ...] = ()
    description: str = field(default="", compare=False)

    @property
    def is_built_in(self) -> bool:
        return getattr(self.function, "__module__", "").startswith("intentlab.")

    def __call__(self, measures: Measures) -> Array:
        if self.is_built_in:
            return self.function(measures, *self.arguments)
        count = required_arguments(self.function) - len(self.arguments)
        values = call_reward(BatchFunction(self.function, "the term"), measures, count, self.arguments)
        if values.min() < -ROUNDING or values.max() > 1 + ROUNDING:
            raise InputError(
                f"the term {self.name!r} runs from {values.min():.3g} to {values.max():.3g}, but a term must lie in "
                "[0, 1]; scale it, or give the function itself as the goal or task, and it will be rescaled"
            )
        return values


def term(function: Callable[..., Array], *arguments: Any, description: str = "") -> Term:
    """Make a factor of a `Task` from a function whose values lie between 0 and 1.

    It is called as `function(measures, *arguments)` or as `function(observations, actions, *arguments)`, on a batch of
    states. The term takes the function's name, by which `TASK~NAME` drops it.
    """
    return Term(name_of(function), function, arguments, description)


@dataclass(frozen=True)
class Task:
    """A reward that is a product of terms, or a weighted sum of such products.

    Make one with `Task.of(term(f), term(g))`. `a * b` multiplies two tasks.
    """

    products: tuple[tuple[float, tuple[Term, ...]], ...]
    description: str = field(default="", compare=False)

    @staticmethod
    def of(*terms: Term, description: str = "") -> "Task":
        """Return the task whose reward is the product of the terms."""
        return Task(((1.0, terms),), description)

    @staticmethod
    def blend(*parts: tuple[float, "Task"]) -> "Task":
        """Return the weighted mean of tasks, which are given as pairs of a weight and a task."""
        total = sum(weight for weight, _ in parts)
        return Task(tuple((w * v / total, terms) for w, task in parts for v, terms in task.products))

    @property
    def terms(self) -> list[Term]:
        return list(dict.fromkeys(factor for _, terms in self.products for factor in terms))

    @property
    def term_labels(self) -> list[str]:
        """The terms' names, numbered where a product holds two of one name."""
        return numbered([factor.name for factor in self.terms])

    def __mul__(self, other: "Task") -> "Task":
        return Task(tuple((v * w, a + b) for v, a in self.products for w, b in other.products))

    def map(self, change: Callable[[Term], Term]) -> "Task":
        return replace(self, products=tuple((w, tuple(map(change, terms))) for w, terms in self.products))

    def without(self, names: Iterable[str]) -> "Task":
        dropped, present = list(names), [factor.name for factor in self.terms]
        for name in dropped:
            if name not in present:
                raise unknown("term", name, present)
        kept = Task(tuple((w, tuple(t for t in terms if t.name not in dropped)) for w, terms in self.products))
        if not kept.terms:
            raise InputError(f"dropping {', '.join(dropped)} leaves no term")
        return kept if dropped else self


def score(tasks: Sequence[Task], measures: Measures) -> Array:
    """Rewards (n, tasks). A term that several tasks share is computed once."""
    values = {factor: factor(measures) for factor in {f for task in tasks for f in task.terms}}
    rewards = np.zeros((len(tasks), len(measures.ctrl)))
    for row, task in zip(rewards, tasks, strict=True):
        for weight, terms in task.products:
            row += weight * np.prod([values[factor] for factor in terms], axis=0)
    return rewards.T
