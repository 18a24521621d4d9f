"""The InfeRL paper's MuJoCo environments with a cheaper step, for training and audits.

Gymnasium spends a third of a step in Python, mostly on the `info` that these leave empty. The physics, observations,
rewards and endings are Gymnasium's, at its default settings.
"""

import math
from typing import Any

import mujoco
import numpy as np
from gymnasium.envs.mujoco.ant_v5 import AntEnv
from gymnasium.envs.mujoco.inverted_pendulum_v5 import InvertedPendulumEnv
from gymnasium.envs.mujoco.walker2d_v5 import Walker2dEnv

from intentlab.arrays import Array

Step = tuple[Array, Any, bool, bool, dict[str, Any]]


def _simulate(env: Any, action: Array) -> Array:
    """Advance the physics by one control step, and return the controls."""
    controls = env.data.ctrl
    controls[:] = action
    mujoco.mj_step(env.model, env.data, env.frame_skip)
    return controls


class InvertedPendulum(InvertedPendulumEnv):
    def step(self, action: Array) -> Step:
        _simulate(self, action)
        observation = np.concatenate([self.data.qpos, self.data.qvel])
        numbers = observation.tolist()
        upright = math.isfinite(sum(numbers)) and abs(numbers[1]) <= 0.2
        return observation, int(upright), not upright, False, {}


class Walker2d(Walker2dEnv):
    def step(self, action: Array) -> Step:
        place = self.data.qpos
        before, controls = place.item(0), _simulate(self, action)
        observation = np.concatenate([place[1:], np.minimum(np.maximum(self.data.qvel, -10.0), 10.0)])
        healthy = self.is_healthy
        reward = (place.item(0) - before) / self.dt + healthy - self._ctrl_cost_weight * float(controls.dot(controls))
        return observation, reward, not healthy, False, {}

    @property
    def is_healthy(self) -> bool:
        _, height, lean, *_ = self.data.qpos.tolist()
        return 0.8 < height < 2.0 and -1.0 < lean < 1.0


class Ant(AntEnv):
    def step(self, action: Array) -> Step:
        data = self.data
        before, controls = data.xpos.item(1, 0), _simulate(self, action)
        mujoco.mj_rnePostConstraint(self.model, data)
        forces, healthy = np.minimum(np.maximum(data.cfrc_ext.ravel(), -1.0), 1.0), self.is_healthy
        cost = self._ctrl_cost_weight * controls.dot(controls) + self._contact_cost_weight * forces.dot(forces)
        reward = (data.xpos.item(1, 0) - before) / self.dt + healthy - float(cost)
        return np.concatenate([data.qpos[2:], data.qvel, forces[6:]]), reward, not healthy, False, {}

    @property
    def is_healthy(self) -> bool:
        state = self.data.qpos.tolist() + self.data.qvel.tolist()
        return math.isfinite(sum(state)) and 0.2 <= state[2] <= 1.0


LEAN_ENVS: dict[str, Any] = {"InvertedPendulum": InvertedPendulum, "Walker2d": Walker2d, "Ant": Ant}
