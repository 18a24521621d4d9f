"""What rewards read from the quadruped."""

import numpy as np

from intentlab.arrays import Array
from intentlab.bodies.batched import BatchedBody
from intentlab.states import Measures, States


class QuadrupedMeasures(Measures):
    """Measurements of the torso in n states, in metres, seconds and radians."""

    def __init__(self, states: States, body: BatchedBody) -> None:
        super().__init__(states, body.observations)
        self._torso, self._joints = np.split(body.joints.inputs(states)[:, : len(body.joints.features)], [8], axis=1)
        self.torso_height = self._torso[:, 0]  # (n,)
        self.upright = self._torso[:, 3]  # (n,) the upward part of its top
        self.velocity = self._torso[:, [4, 5, 7]]  # (n, 3) forward, to its left, and upward
        self.turning = self._torso[:, 6]  # (n,) to its left

    @property
    def pose(self) -> Array:
        return np.column_stack([self._torso[:, :4], self._joints])

    @property
    def summary(self) -> Array:
        return self._torso

    @property
    def plain(self) -> dict[str, Array]:
        return {
            "forward speed (m/s)": self.velocity[:, 0],
            "speed to the left (m/s)": self.velocity[:, 1],
            "vertical speed (m/s)": np.abs(self.velocity[:, 2]),
            "turning to the left (rad/s)": self.turning,
            "torso height (m)": self.torso_height,
            "tilt from upright (°)": np.degrees(np.arccos(self.upright.clip(-1, 1))),
        }
