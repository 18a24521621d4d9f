"""Batches of a body's states, and what rewards read from them."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from intentlab.arrays import Array
from intentlab.errors import InputError


def _nothing() -> Array:
    return np.empty(0)


@dataclass(frozen=True)
class States:
    """States with the actions that led to them. The leading axes are shared. A part that is unknown has no columns."""

    qpos: Array = field(default_factory=_nothing)
    qvel: Array = field(default_factory=_nothing)
    ctrl: Array = field(default_factory=_nothing)  # the actions
    act: Array = field(default_factory=_nothing)  # MuJoCo's actuator state
    observation: Array = field(default_factory=_nothing)  # kept where it cannot be computed from the rest

    def __post_init__(self) -> None:
        leading = max((array.shape[:-1] for array in vars(self).values()), key=len)
        for name in [name for name, array in vars(self).items() if not array.shape[-1]]:
            object.__setattr__(self, name, np.empty((*leading, 0)))

    def __getitem__(self, index: Array | slice | int | list[int]) -> "States":
        return self.map(lambda array: array[index])

    def __len__(self) -> int:
        return len(self.ctrl)

    @property
    def known(self) -> dict[str, Array]:
        """The parts that have columns, by name."""
        return {name: array for name, array in vars(self).items() if array.shape[-1]}

    def map(self, change: Callable[[Array], Array]) -> "States":
        return States(**{name: change(array) for name, array in self.known.items()})

    def require(self, part: str) -> Array:
        if part not in self.known:
            raise InputError(
                f"this reward needs {part}, but only observations are known of these states; "
                "write it on the observations, or give make_agent the simulator's states"
            )
        return self.known[part]


class Measures:
    """What rewards read from n states of any body. Each body's subclass adds its own measurements."""

    def __init__(self, states: States, observe: Callable[[States], Array]) -> None:
        self.states, self.ctrl, self._observe = states, states.ctrl, observe

    @cached_property
    def observation(self) -> Array:
        """What the policy sees: (n, observation)."""
        return self.states.observation if "observation" in self.states.known else self._observe(self.states)

    @property
    def qpos(self) -> Array:
        return self.states.require("qpos")

    @property
    def qvel(self) -> Array:
        return self.states.require("qvel")

    @property
    def act(self) -> Array:
        return self.states.require("act")

    @property
    def pose(self) -> Array:
        """Features (n, features) that decide what a still picture shows."""
        return self.observation

    @property
    def summary(self) -> Array:
        """Features (n, features) by which the observer tells behaviours apart."""
        return self.observation

    @property
    def plain(self) -> dict[str, Array]:
        """The measurements (n,) in which an edit's side effects are told, each under its name and unit."""
        return {f"observation {at}": column for at, column in enumerate(self.observation.T)}

    @property
    def contortion(self) -> Array:
        """How unnatural each pose is: (n,). A wanted sentence prefers the plainer ones."""
        return np.zeros(len(self.states))
