"""Rewards as products of named terms."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from intentlab.arrays import Array
from intentlab.bodies.base import Measures
from intentlab.errors import InputError, unknown


@dataclass(frozen=True)
class Term:
    """A factor in [0, 1]: `function(measures, *arguments)`, for n states at once."""

    name: str
    function: Callable[..., Array]
    arguments: tuple[Hashable, ...] = ()

    def __call__(self, measures: Measures) -> Array:
        return self.function(measures, *self.arguments)


def term(function: Callable[..., Array], *arguments: Any) -> Term:
    """The term that is named after its function."""
    return Term(function.__name__, function, arguments)


@dataclass(frozen=True)
class Task:
    """A weighted sum of products. Only moving with raised arms needs more than one product."""

    products: tuple[tuple[float, tuple[Term, ...]], ...]

    @staticmethod
    def of(*terms: Term) -> "Task":
        return Task(((1.0, terms),))

    @staticmethod
    def blend(*parts: tuple[float, "Task"]) -> "Task":
        total = sum(weight for weight, _ in parts)
        return Task(tuple((w * v / total, terms) for w, task in parts for v, terms in task.products))

    @property
    def terms(self) -> list[Term]:
        return list(dict.fromkeys(factor for _, terms in self.products for factor in terms))

    @property
    def term_labels(self) -> list[str]:
        """Their names, numbered where a product holds two of one name."""
        names = [factor.name for factor in self.terms]
        return [f"{n} ({names[:at].count(n) + 1})" if names.count(n) > 1 else n for at, n in enumerate(names)]

    def __mul__(self, other: "Task") -> "Task":
        return Task(tuple((v * w, a + b) for v, a in self.products for w, b in other.products))

    def without(self, names: Iterable[str]) -> "Task":
        dropped, present = list(names), [factor.name for factor in self.terms]
        for name in dropped:
            if name not in present:
                raise unknown("term", name, present)
        kept = Task(tuple((w, tuple(t for t in terms if t.name not in dropped)) for w, terms in self.products))
        if not kept.terms:
            raise InputError(f"dropping {', '.join(dropped)} leaves no term")
        return kept


def score(tasks: Sequence[Task], measures: Measures) -> Array:
    """Rewards (n, tasks). A term that several tasks share is computed once."""
    values = {factor: factor(measures) for factor in {f for task in tasks for f in task.terms}}
    rewards = np.zeros((len(tasks), len(measures.ctrl)))
    for row, task in zip(rewards, tasks, strict=True):
        for weight, terms in task.products:
            row += weight * np.prod([values[factor] for factor in terms], axis=0)
    return rewards.T
