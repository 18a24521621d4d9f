"""Stepping as MuJoCo 3.2.3 did, on which Meta Motivo was trained."""

import copy
from concurrent.futures import ThreadPoolExecutor

import mujoco
import numpy as np

from intentlab.arrays import Array
from intentlab.bodies.physics import Stepper

STATE = mujoco.mjtState.mjSTATE_FULLPHYSICS.value


class Physics323:
    """A physics step of `model` that undoes two later changes to MuJoCo.

    A contact's margin was the larger of its two geoms', and is now their sum. The `implicitfast` integrator used a
    motor's damping even at its force limit, and now skips it there. So forces are computed with the limits, and
    integrated by a copy of the model that has none.
    """

    def __init__(self, model: mujoco.MjModel) -> None:
        self._limited = copy.copy(model)
        self._limited.geom_margin /= 2
        self._unlimited = copy.copy(self._limited)
        self._unlimited.actuator_forcelimited[:] = False

    def __call__(self, data: mujoco.MjData, steps: int) -> None:
        mujoco.mj_checkPos(self._limited, data)
        mujoco.mj_checkVel(self._limited, data)
        for _ in range(steps):
            mujoco.mj_forward(self._limited, data)
            mujoco.mj_checkAcc(self._limited, data)
            mujoco.mj_implicit(self._unlimited, data)


class Stepper323(Stepper):
    """MuJoCo releases Python's lock in each call, so threads share out the batch."""

    def __init__(self, model: mujoco.MjModel, substeps: int) -> None:
        super().__init__(model, substeps)
        self._physics, self._threads = Physics323(self._model), ThreadPoolExecutor(len(self._data))

    def _advance(self, start: Array, ctrl: Array) -> Array:
        end = np.empty_like(start)

        def advance(data: mujoco.MjData, rows: Array) -> None:
            for row in rows:
                mujoco.mj_setState(self._model, data, start[row], STATE)
                data.ctrl[:], data.qacc_warmstart[:] = ctrl[row], 0
                self._physics(data, self._substeps)
                mujoco.mj_getState(self._model, data, end[row], STATE)

        list(self._threads.map(advance, self._data, np.array_split(np.arange(len(start)), len(self._data))))
        return end
