"""The Stable-Baselines3 wrapper, which scores all its environments in one batch."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from stable_baselines3.common.vec_env import VecEnv, VecEnvWrapper

from intentlab.envs.rewards import RewardStream
from intentlab.envs.wrappers import exact_stream
from intentlab.errors import InputError
from intentlab.settings.frames import View, Window
from intentlab.vision.prompts import PromptLike
from intentlab.vision.protocol import Encoder


class VecInferredReward(VecEnvWrapper):
    """`InferredReward` for a Stable-Baselines3 vector environment, whose frames are scored in batches.

    Each of its environments has to be wrapped in `Witness`.
    """

    def __init__(
        self,
        venv: VecEnv,
        prompts: PromptLike | Sequence[PromptLike] | RewardStream,
        clip: str | Encoder | None = None,
        window: Window | None = None,
        scale: float = 1.0,
        view: View | None = None,
    ) -> None:
        super().__init__(venv)
        if not isinstance(prompts, RewardStream):
            prompts = exact_stream(prompts, clip, window, scale, view, venv.num_envs)
            prompts.check_exposure(venv.get_attr("exposure_steps")[0] if venv.has_attr("exposure_steps") else 1)
        self._stream = prompts

    def reset(self) -> Any:
        self._stream.reset()
        return self.venv.reset()

    def step_wait(self) -> Any:
        observations, true_rewards, dones, infos = self.venv.step_wait()
        if "reward_input" not in infos[0]:
            raise InputError("wrap each environment in intentlab.Witness, which keeps an episode's last frame")
        inputs, goals = [info.pop("reward_input") for info in infos], [info.get("goal", 0) for info in infos]
        for info, true_reward in zip(infos, true_rewards.tolist(), strict=True):
            info["true_reward"] = true_reward
        return observations, self._stream(inputs, goals, dones.tolist()).astype(np.float32), dones, infos
