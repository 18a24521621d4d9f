"""One control step of MuJoCo for a batch of states."""

import copy

import mujoco
import numpy as np
from mujoco import rollout

from intentlab import cores
from intentlab.arrays import Array

# MuJoCo answers a divergence by resetting the clock to zero, so a clock that starts at one gives it away.
START_TIME = 1.0


def silence_warnings() -> None:
    """MuJoCo's own handler prints them, and leaves a log file in the working folder."""
    mujoco.set_mju_user_warning(lambda _: None)


class Stepper:
    """Steps keep no solver state, so an episode depends on nothing else in its batch."""

    def __init__(self, model: mujoco.MjModel, substeps: int) -> None:
        self._model = copy.copy(model)
        self._model.opt.disableflags |= mujoco.mjtDisableBit.mjDSBL_SENSOR
        self._substeps = substeps
        threads = cores.granted()
        self._pool = rollout.Rollout(nthread=threads if threads > 1 else 0)
        self._data = [mujoco.MjData(self._model) for _ in range(threads)]
        silence_warnings()  # divergence is reported as NaN

    def _advance(self, start: Array, ctrl: Array) -> Array:
        """From MuJoCo's full physics states (n, size), which open with the time, to those a control step later."""
        states = np.empty((len(start), self._substeps, start.shape[1]))
        self._pool.rollout(
            [self._model] * len(start),
            self._data,
            start,
            np.repeat(ctrl[:, None], self._substeps, axis=1),
            nstep=self._substeps,
            state=states,
            skip_checks=True,
        )
        return states[:, -1]

    def __call__(self, state: tuple[Array, ...], ctrl: Array) -> tuple[Array, ...]:
        """From qpos, qvel and any actuator state, each (n, size), to the next. One that diverges comes back as NaN."""
        start = np.concatenate([np.full((len(ctrl), 1), START_TIME), *state], axis=1, dtype=np.float64)
        end, timestep = self._advance(start, np.ascontiguousarray(ctrl, dtype=np.float64)), self._model.opt.timestep
        end[np.abs(end[:, 0] - START_TIME - self._substeps * timestep) > timestep / 2] = np.nan
        cuts = np.cumsum([part.shape[1] for part in state[:-1]])
        return tuple(part.copy() for part in np.split(end[:, 1:], cuts, axis=1))
