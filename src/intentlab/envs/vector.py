"""The Stable-Baselines3 wrapper, which scores all its environments in one batch."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from stable_baselines3.common.vec_env import VecEnv, VecEnvWrapper

from intentlab.envs.rewards import RewardStream
from intentlab.envs.wrappers import exact_stream
from intentlab.errors import InputError
from intentlab.settings.rewards import Prompt, Window
from intentlab.vision.protocol import Encoder


class VecInferredReward(VecEnvWrapper):
    """Replaces the rewards of environments that are each wrapped in `Witness`."""

    def __init__(
        self,
        venv: VecEnv,
        prompts: str | Prompt | Sequence[str | Prompt] | RewardStream,
        clip: str | Encoder | None = None,
        window: Window | None = None,
        scale: float = 1.0,
    ) -> None:
        super().__init__(venv)
        if not isinstance(prompts, RewardStream):
            prompts = exact_stream(prompts, clip, window or Window(), scale, venv.num_envs)
        self._stream = prompts

    def reset(self) -> Any:
        self._stream.reset()
        return self.venv.reset()

    def step_wait(self) -> Any:
        observations, true_rewards, dones, infos = self.venv.step_wait()
        if "reward_input" not in infos[0]:
            raise InputError("wrap each environment in intentlab.Witness, which keeps an episode's last frame")
        inputs, goals = [info.pop("reward_input") for info in infos], [info.get("goal", 0) for info in infos]
        for info, true_reward in zip(infos, true_rewards, strict=True):
            info["true_reward"] = float(true_reward)
        return observations, self._stream(inputs, goals, dones.tolist()).astype(np.float32), dones, infos
