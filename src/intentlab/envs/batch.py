"""The vector environment that training steps."""

from collections.abc import Callable, Sequence
from typing import Any

import gymnasium as gym
import numpy as np
from stable_baselines3.common.vec_env import DummyVecEnv

from intentlab.envs.truths import defer_truths


class EnvBatch(DummyVecEnv):
    """A `DummyVecEnv` of flat observations that copies no `info`, and calls a truth once for all its environments."""

    def __init__(self, env_fns: Sequence[Callable[[], gym.Env]]) -> None:
        super().__init__(list(env_fns))
        self._true_rewards = defer_truths(self.envs)

    def step_wait(self) -> Any:
        observations, infos = np.empty_like(self.buf_obs[None]), []  # type: ignore[index]
        rewards, dones = np.empty(self.num_envs, np.float32), np.zeros(self.num_envs, bool)
        for at, (env, action) in enumerate(zip(self.envs, self.actions, strict=True)):
            observation, rewards[at], terminated, truncated, info = env.step(action)
            if terminated or truncated:
                ending = {"terminal_observation": np.array(observation), "TimeLimit.truncated": not terminated}
                dones[at], info = True, info | ending
                observation, self.reset_infos[at] = env.reset()
            observations[at] = observation
            infos.append(info)
        if self._true_rewards:
            rewards[:] = self._true_rewards()
        return observations, rewards, dones, infos
