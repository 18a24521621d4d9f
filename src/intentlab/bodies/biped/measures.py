"""What rewards read from a biped."""

from dataclasses import dataclass

import numpy as np

from intentlab.arrays import Array
from intentlab.bodies.batched import BatchedBody
from intentlab.states import Measures, States


@dataclass(eq=False)
class BipedMeasures(Measures):
    """Measurements of n states, in metres, seconds and radians."""

    states: States
    body: BatchedBody
    pelvis_height: Array  # (n,)
    head_height: Array  # (n,)
    knee_heights: Array  # (n, 2)
    ankle_heights: Array  # (n, 2)
    ankle_gap: Array  # (n,)
    upright: Array  # (n,) the upward part of the chest's long axis
    velocity: Array  # (n, axes) of the centre of mass; the last axis points up
    spin: Array  # (n, axes) the pelvis's angular velocity, about the side-to-side axis first
    landmarks: Array  # (n, features) where the parts are, whatever the place and heading

    def __post_init__(self) -> None:
        super().__init__(self.states, self.body.observations)

    @property
    def pose(self) -> Array:
        return self.landmarks

    @property
    def summary(self) -> Array:
        posture = [self.pelvis_height, self.head_height, self.upright, self.ankle_gap]
        legs = [np.sort(self.knee_heights), np.sort(self.ankle_heights)]
        return np.column_stack([*posture, *legs, self.velocity, self.spin])

    @property
    def plain(self) -> dict[str, Array]:
        return {
            "tilt from upright (°)": np.degrees(np.arccos(self.upright.clip(-1, 1))),
            "speed (m/s)": np.linalg.norm(self.velocity[:, :-1], axis=1),
            "vertical speed (m/s)": np.abs(self.velocity[:, -1]),
            "turning speed (rad/s)": np.linalg.norm(self.spin, axis=1),
            "head height (m)": self.head_height,
            "pelvis height (m)": self.pelvis_height,
            "lower knee's height (m)": self.knee_heights.min(axis=1),
            "higher foot's height (m)": self.ankle_heights.max(axis=1),
            "distance between the feet (m)": self.ankle_gap,
        }

    @property
    def contortion(self) -> Array:
        """How far the joints are bent, the body is upside down, and its legs are uneven while it is not upright."""
        hinges = self.body.model.jnt_qposadr[self.body.model.jnt_limited.astype(bool)]
        bent, inverted = np.abs(self.qpos[:, hinges]).mean(axis=1), np.maximum(-self.upright - 0.2, 0)
        uneven = np.ptp(self.knee_heights, axis=1) + np.ptp(self.ankle_heights, axis=1)
        return bent + inverted + 2 * uneven * (1 - self.upright).clip(0, 1)

    @property
    def motion(self) -> Array:
        """How fast it moves and turns, as one number: (n,)."""
        return np.linalg.norm(self.velocity, axis=1) + 0.2 * np.linalg.norm(self.spin, axis=1)
