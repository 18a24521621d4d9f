"""What editing needs from a zero-shot agent."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass

import numpy as np

from intentlab.arrays import Array
from intentlab.bodies.base import Body
from intentlab.states import States
from intentlab.tasks.names import Tasks


@dataclass(frozen=True)
class Inference:
    """States from the agent's data, with their backward embeddings B(s)."""

    states: States
    backward: Array  # (n, z)
    one_way: Callable[[Array], Array] | None = None  # narrows weights (n,), if z cannot stand for several behaviours


class Agent(ABC):
    """A zero-shot agent: a body, a policy that takes a task vector z, and the inference states that z is made from.

    `load_agent`, `make_agent` and `pretrain` each return one.
    """

    name: str
    body: Body
    action_repeat = 1  # control steps for which an action is held
    z_size: int
    state_count: int  # inference states that it has

    @property
    @abstractmethod
    def identity(self) -> str:
        """A hash of the weights, which is the same on every machine. A saved edit fits just this identity."""

    @abstractmethod
    def act(self, observations: Array, z: Array) -> Array:
        """Return the mean action for each of n observations and task vectors. No row may depend on the others."""

    @abstractmethod
    def inference(self, rows: Array) -> Inference:
        """Return the inference states with those ascending numbers."""

    def project(self, z: Array) -> Array:
        """Return task vectors (..., z) at the length that the agent was trained on, in float32."""
        return on_sphere(z)

    def check(self) -> None:  # noqa: B027
        """Raise an InputError if the agent is no longer the one that its identity names."""

    def playing(self) -> AbstractContextManager:
        """Return the context in which a batch of episodes takes its steps."""
        return nullcontext()

    @property
    def label(self) -> str:
        """What a report calls the agent."""
        return f"the agent {self.name} on {self.body.name}"

    @property
    def hashes(self) -> dict[str, str]:
        """Hashes of all that decides its episodes, apart from intentlab's own code."""
        return {"weights": self.identity, "body": self.body.identity, "action repeat": str(self.action_repeat)}

    @property
    def record(self) -> dict[str, str]:
        """What a saved edit or rollout says of the agent that it was made for."""
        played = {"environment": self.body.identity, "action_repeat": str(self.action_repeat)}
        return {"name": self.name, "body": self.body.name, "identity": self.identity} | played

    @property
    def tasks(self) -> Tasks:
        return self.body.named_tasks.also_of(self.name)

    def drawn(self, count: int | None, seed: int = 0) -> Inference:
        """Return a seeded draw of inference states, or all of them if it has no more than `count`."""
        return self.inference(np.sort(np.random.default_rng(seed).permutation(self.state_count)[:count]))


def on_sphere(z: Array) -> Array:
    return (np.sqrt(z.shape[-1]) * z / np.linalg.norm(z, axis=-1, keepdims=True).clip(1e-300)).astype(np.float32)
