"""What rewards read from the cheetah."""

from functools import cached_property

import numpy as np

from intentlab.arrays import Array
from intentlab.bodies.batched import BatchedBody
from intentlab.states import Measures, States

BACK_FOOT, FRONT_FOOT = 3, 6  # among the torso and the six links
FOOT_RADIUS = 0.046


class CheetahMeasures(Measures):
    """Measurements of n states, in metres, seconds and radians. Points are complex numbers, forward + i·up."""

    def __init__(self, states: States, body: BatchedBody) -> None:
        super().__init__(states, body.observations)
        self._model = body.model

    @staticmethod
    def _of_links(values: Array) -> Array:
        """The torso's and each link's pitch in the world (n, 7), from qpos. From qvel, its rate."""
        legs = np.cumsum(values[:, 3:].reshape(-1, 2, 3), axis=2).reshape(-1, 6)
        return values[:, 2:3] + np.column_stack([np.zeros(len(values)), legs])

    def _placed(self, turns: Array, points: Array) -> Array:
        """Where `points` (7, 3), one on each link, are from the torso's origin, given each link's rotation (n, 7)."""
        origins, plane = np.zeros_like(turns), np.array([1, 0, 1j])
        for link, parent in enumerate(self._model.body_parentid[2:] - 1, start=1):
            origins[:, link] = origins[:, parent] + turns[:, parent] * (self._model.body_pos[link + 1] @ plane)
        return origins + turns * (points @ plane)

    @cached_property
    def _turns(self) -> Array:
        return np.exp(-1j * self._of_links(self.qpos))

    @cached_property
    def velocity(self) -> Array:
        """Of the centre of mass, forward and upward: (n, 2)."""
        moving = self._placed(-1j * self._of_links(self.qvel) * self._turns, self._model.body_ipos[1:])
        relative = moving @ self._model.body_mass[1:] / self._model.body_mass.sum()
        return self.qvel[:, :2] + np.column_stack([relative.real, relative.imag])

    @property
    def torso_height(self) -> Array:
        return self._model.body_pos[1, 2] + self.qpos[:, 1]

    @property
    def pitch(self) -> Array:
        """Zero when level, and positive with the nose up."""
        return np.angle(self._turns[:, 0])

    @cached_property
    def foot_heights(self) -> Array:
        """Of the back and the front foot's tips above the floor: (n, 2)."""
        tips = 2 * self._model.geom_pos[self._model.body_geomadr[1:]]
        return (
            self.torso_height[:, None] + self._placed(self._turns, tips)[:, [BACK_FOOT, FRONT_FOOT]].imag - FOOT_RADIUS
        )

    @property
    def pose(self) -> Array:
        return np.column_stack([self.torso_height, self._turns.real, self._turns.imag])

    @property
    def summary(self) -> Array:
        posture = [self.torso_height, self._turns[:, 0].real, self._turns[:, 0].imag, self.foot_heights]
        return np.column_stack([*posture, self.velocity, self.qvel[:, 2]])

    @property
    def plain(self) -> dict[str, Array]:
        return {
            "forward speed (m/s)": self.velocity[:, 0],
            "vertical speed (m/s)": np.abs(self.velocity[:, 1]),
            "torso height (m)": self.torso_height,
            "nose-up tilt (°)": np.degrees(self.pitch),
            "back foot's height (m)": self.foot_heights[:, 0],
            "front foot's height (m)": self.foot_heights[:, 1],
        }
