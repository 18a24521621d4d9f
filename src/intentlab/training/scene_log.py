"""The scenes behind the rewards in a replay buffer, kept so that a refitted surrogate can give them new rewards."""

from collections import deque
from typing import Any

import numpy as np
from stable_baselines3.common.vec_env import VecEnv, VecEnvWrapper

from intentlab.arrays import Array
from intentlab.envs.rewards import RewardStream

FIELDS = ("log/scenes", "log/goals", "log/ended", "log/after_reset")
BATCH = 32  # steps whose scenes go through the surrogate together


class SceneLog(VecEnvWrapper):
    """Records what a `RewardStream` is given at each of the last `steps` steps, going on from the arrays in `state`."""

    def __init__(self, venv: VecEnv, steps: int, state: dict[str, Array]) -> None:
        super().__init__(venv)
        self._steps: deque[tuple] = deque(zip(*(state.get(name, ()) for name in FIELDS), strict=True), maxlen=steps)
        self._after_reset = True

    def reset(self) -> Any:
        self._after_reset = True
        return self.venv.reset()

    def step_wait(self) -> Any:
        observations, rewards, dones, infos = self.venv.step_wait()
        scenes = np.array([info["reward_input"] for info in infos], np.float32)
        self._steps.append((scenes, [info.get("goal", 0) for info in infos], dones.copy(), self._after_reset))
        self._after_reset = False
        return observations, rewards, dones, infos

    def rewards(self, stream: RewardStream) -> Array:
        """Return what `stream` pays for the recorded steps (steps, environments), oldest first."""
        paid, steps = np.empty((len(self._steps), self.num_envs)), list(self._steps)
        for step, (_, goals, ended, after_reset) in enumerate(steps):
            if step % BATCH == 0:
                scenes = np.concatenate([recorded[0] for recorded in steps[step : step + BATCH]])
                embeddings = iter(np.split(stream.extract(list(scenes)), len(scenes) // self.num_envs))
            if after_reset:
                stream.reset()
            paid[step] = stream.pay(next(embeddings), goals, ended)
        return paid

    def snapshot(self) -> dict[str, Array]:
        return dict(zip(FIELDS, map(np.array, zip(*self._steps, strict=True)), strict=False))
