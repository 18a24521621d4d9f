"""Plain reward functions as tasks."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from intentlab.arrays import Array
from intentlab.errors import InputError
from intentlab.states import Measures
from intentlab.tasks.task import ROUNDING, Task, Term, call_reward
from intentlab.user_code import LAMBDA, BatchFunction, name_of, required_arguments


@dataclass(frozen=True)
class RewardFunction:
    """`function(observations, actions)` or `function(measures)`, in its own units."""

    function: Callable

    @cached_property
    def _checked(self) -> BatchFunction:
        return BatchFunction(self.function, "the reward")

    def __call__(self, measures: Measures) -> Array:
        return call_reward(self._checked, measures, required_arguments(self.function) or 2)


@dataclass(frozen=True)
class Rescaled:
    """A reward function as the searches need it: max(reward − `zero`, 0) / `unit`."""

    reward: RewardFunction
    zero: float = 0.0
    unit: float = 1.0
    least: float = 0.0

    @staticmethod
    def to_fit(reward: RewardFunction, values: Array) -> "Rescaled":
        """The scale that puts `values` in [0, 1]. A reward that is ever positive keeps its zero, and so its ratios."""
        low, high = float(values.min()), float(values.max())
        if in_unit_range(values) or low == high <= 0:
            return Rescaled(reward)
        return Rescaled(reward, 0.0, high) if high > 0 else Rescaled(reward, low, high - low)

    @property
    def formula(self) -> str:
        shifted = f"r + {-self.zero:.3g}" if self.zero else "r"
        return f"max({shifted}, 0)" + f" / {self.unit:.3g}" * (self.unit != 1)

    def __call__(self, measures: Measures) -> Array:
        return np.maximum(self.reward(measures) - self.zero, self.least) / self.unit


def with_losses(factor: Term) -> Term:
    """The term with a reward function's negative values counted, as a floor on its return must count them."""
    if isinstance(factor.function, Rescaled):
        return replace(factor, function=replace(factor.function, least=-np.inf))
    return factor


def in_unit_range(values: Array) -> bool:
    return not ((values < -ROUNDING) | (values > 1 + ROUNDING)).any()


def as_task(given: Task | Term | Callable, description: str = "", name: str = LAMBDA) -> Task:
    """A task as it is, or the task whose one term is the given term or reward function. A lambda gets `name`."""
    if isinstance(given, Task):
        return replace(given, description=description or given.description)
    if not isinstance(given, Term):
        if not callable(given):
            raise InputError(f"a goal is a name, a Task or a reward function, not {given!r:.60}")
        function = RewardFunction(given if isinstance(given, Hashable) else partial(given))
        given = Term(name if name_of(given) == LAMBDA else name_of(given), function)
    return Task.of(given, description=description or given.description)
