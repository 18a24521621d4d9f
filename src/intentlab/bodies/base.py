"""What every body offers, and what is measured on it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import mujoco

from intentlab.arrays import Array

MARKS_GROUP = 4  # of the geoms that videos show and CLIP does not see


@dataclass(frozen=True)
class Measures:
    """What rewards read from n states, in metres, seconds and radians."""

    pelvis_height: Array  # (n,)
    head_height: Array  # (n,)
    knee_heights: Array  # (n, 2)
    ankle_heights: Array  # (n, 2)
    ankle_gap: Array  # (n,)
    upright: Array  # (n,) the upward part of the chest's long axis
    velocity: Array  # (n, axes) of the centre of mass; the last axis points up
    spin: Array  # (n, axes) the pelvis's angular velocity, about the side-to-side axis first
    ctrl: Array  # (n, nu)
    pose: Array  # (n, features) where the parts are: all that a still picture shows


@dataclass(frozen=True)
class States:
    """States with the controls that led to them. The leading axes are shared."""

    qpos: Array
    qvel: Array
    ctrl: Array

    def __getitem__(self, index: Array | slice | int) -> "States":
        return States(self.qpos[index], self.qvel[index], self.ctrl[index])

    def __len__(self) -> int:
        return len(self.qpos)


@dataclass(frozen=True)
class Stage:
    """A body as it is filmed: a model with the same joints, and a camera that follows one of its parts."""

    model: mujoco.MjModel
    follows: str
    height: float  # at which videos look
    wide: tuple[float, float, float]  # distance, azimuth and elevation of videos
    close: tuple[float, float, float]  # and of the pictures that CLIP sees


class Body(Protocol):
    name: str
    model: mujoco.MjModel
    control_step: float

    def start(self, seeds: Sequence[int]) -> tuple[Array, Array]:
        """The first qpos (n, nq) and qvel (n, nv) of each seed's episode."""

    def step(self, qpos: Array, qvel: Array, ctrl: Array) -> tuple[Array, Array]:
        """The next qpos and qvel, which are NaN where the simulation diverged."""

    def observe(self, qpos: Array, qvel: Array) -> Array:
        """What a policy sees: (n, observation)."""

    def measure(self, qpos: Array, qvel: Array, ctrl: Array) -> Measures: ...

    def stage(self) -> Stage: ...

    def portrait(self, qpos: Array) -> Array:
        """The same poses, turned and moved to one spot, so that a picture depends on the pose alone."""
