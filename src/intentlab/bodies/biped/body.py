"""A body that looks like a person, and can be posed for a picture."""

from abc import abstractmethod

import numpy as np

from intentlab.arrays import Array
from intentlab.bodies.batched import BatchedBody
from intentlab.bodies.biped.families import KEEP_STILL
from intentlab.bodies.biped.measures import BipedMeasures
from intentlab.states import States
from intentlab.vision.camera import SIZE


class Biped(BatchedBody):
    holding = (KEEP_STILL,)

    @abstractmethod
    def measures(self, states: States) -> BipedMeasures: ...

    @abstractmethod
    def portrait(self, qpos: Array) -> Array:
        """The same poses, turned and moved to one spot, so that a picture depends on the pose alone."""

    def picture(self, qpos: Array, size: int = SIZE, level: bool = False) -> Array:
        """What CLIP sees of one pose: the body, centred, and from above enough to show that it is on the floor.

        With `level`, it is seen from the stage's second view instead.
        """
        posed = self.portrait(qpos[None])
        m = self.measures(States(posed, np.zeros((1, self.model.nv)), np.zeros((1, self.model.nu))))
        heights = np.column_stack([m.head_height, m.pelvis_height, m.knee_heights, m.ankle_heights])
        return self.camera(size).close(posed[0], (heights.min() + heights.max()) / 2 + 0.05, level)
