"""One control step of MuJoCo for a batch of states."""

import copy

import mujoco
import numpy as np
from mujoco import rollout

from intentlab import cores
from intentlab.arrays import Array

# MuJoCo answers a divergence by resetting the clock to zero, so a clock that starts at one gives it away.
START_TIME = 1.0


class Stepper:
    """Steps keep no solver state, so an episode depends on nothing else in its batch."""

    def __init__(self, model: mujoco.MjModel, substeps: int) -> None:
        self._model = copy.copy(model)
        self._model.opt.disableflags |= mujoco.mjtDisableBit.mjDSBL_SENSOR
        self._substeps = substeps
        threads = cores.granted()
        self._pool = rollout.Rollout(nthread=threads if threads > 1 else 0)
        self._data = [mujoco.MjData(self._model) for _ in range(threads)]
        # Divergence is reported as NaN. MuJoCo's own handler would also leave a log file behind.
        mujoco.set_mju_user_warning(lambda _: None)

    def __call__(self, qpos: Array, qvel: Array, ctrl: Array) -> tuple[Array, Array]:
        """(n, nq), (n, nv), (n, nu) to the next qpos and qvel. A state that diverges comes back as NaN."""
        count, nq = qpos.shape
        start = np.concatenate([np.full((count, 1), START_TIME), qpos, qvel], axis=1, dtype=np.float64)
        states = np.empty((count, self._substeps, start.shape[1]))
        self._pool.rollout(
            [self._model] * count,
            self._data,
            start,
            np.repeat(np.asarray(ctrl, dtype=np.float64)[:, None], self._substeps, axis=1),
            nstep=self._substeps,
            state=states,
            skip_checks=True,
        )
        end = states[:, -1]
        timestep = self._model.opt.timestep
        end[np.abs(end[:, 0] - START_TIME - self._substeps * timestep) > timestep / 2] = np.nan
        return end[:, 1 : 1 + nq].copy(), end[:, 1 + nq :].copy()
