"""A body that looks like a person, and can be posed for a picture."""

from abc import abstractmethod
from typing import cast

import numpy as np

from intentlab.arrays import Array
from intentlab.bodies.batched import BatchedBody
from intentlab.bodies.biped.families import KEEP_STILL
from intentlab.bodies.biped.measures import BipedMeasures
from intentlab.bodies.biped.terms import move
from intentlab.states import States
from intentlab.tasks.task import Task
from intentlab.vision.camera import SIZE

SPEED_TOLERANCE = 0.25  # of the speed that was asked for


class Biped(BatchedBody):
    holding = (KEEP_STILL,)

    @abstractmethod
    def measures(self, states: States) -> BipedMeasures: ...

    @abstractmethod
    def portrait(self, qpos: Array) -> Array:
        """The same poses, turned and moved to one spot, so that a picture depends on the pose alone."""

    def shortfall(self, task: Task, states: States) -> str:
        """Say how the speed misses the task's, if it does. HumEnv's term still pays 0.7 at half of the speed."""
        asked = [cast(float, term.arguments[0]) for term in task.terms if term.function is move]
        if len(asked) != 1:
            return ""
        speed = np.linalg.norm(self.measures(states).velocity[:, :-1], axis=1).mean()
        missed = abs(speed - asked[0]) > SPEED_TOLERANCE * asked[0]
        return f"It moves at {speed:.1f} m/s, and not at {asked[0]:g} m/s." if missed else ""

    def picture(self, qpos: Array, size: int = SIZE, level: bool = False) -> Array:
        """What CLIP sees of one pose: the body, centred, and from above enough to show that it is on the floor.

        With `level`, it is seen from the stage's second view instead.
        """
        posed = self.portrait(qpos[None])
        m = self.measures(States(posed, np.zeros((1, self.model.nv)), np.zeros((1, self.model.nu))))
        heights = np.column_stack([m.head_height, m.pelvis_height, m.knee_heights, m.ankle_heights])
        return self.camera(size).close(posed[0], (heights.min() + heights.max()) / 2 + 0.05, level)
