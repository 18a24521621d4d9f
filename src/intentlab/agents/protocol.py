"""What editing needs from a zero-shot agent."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from intentlab.arrays import Array
from intentlab.bodies.base import Body, States


@dataclass(frozen=True)
class Inference:
    """States from the agent's data, with their backward embeddings B(s)."""

    states: States
    backward: Array  # (n, z)


class Agent(Protocol):
    name: str
    body: Body
    action_repeat: int  # control steps for which an action is held
    z_size: int
    state_count: int  # inference states that it has

    def __hash__(self) -> int: ...

    @property
    def identity(self) -> str:
        """A hash of the weights."""

    def act(self, observations: Array, z: Array) -> Array:
        """(n, observation) and (n, z) to actions (n, nu), with no noise."""

    def inference(self, rows: Array) -> Inference: ...

    def project(self, z: Array) -> Array:
        """Task vectors (..., z) at the length that the agent was trained on, in float32."""


def on_sphere(z: Array) -> Array:
    return (np.sqrt(z.shape[-1]) * z / np.linalg.norm(z, axis=-1, keepdims=True).clip(1e-300)).astype(np.float32)
