"""What the built-in bodies that are not bipeds share."""

import mujoco
import numpy as np

from intentlab.arrays import Array
from intentlab.bodies.batched import BatchedBody
from intentlab.states import States


class SuiteBody(BatchedBody):
    """An observation is the whole state, less the first `place` coordinates, which say where on the floor it is."""

    def __init__(self, model: mujoco.MjModel, substeps: int, place: int) -> None:
        super().__init__(model, substeps)
        self._place, self.observation_size = place, model.nq - place + model.nv + model.na

    def observations(self, states: States) -> Array:
        return np.column_stack([states.qpos[:, self._place :], states.qvel, states.act])

    def states_from(self, observations: Array) -> States:
        whole, model = np.column_stack([np.zeros((len(observations), self._place)), observations]), self.model
        return States(
            whole[:, : model.nq], whole[:, model.nq : model.nq + model.nv], act=whole[:, model.nq + model.nv :]
        )
