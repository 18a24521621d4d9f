"""Environments as they are handed to users."""

import atexit
from typing import Any

import gymnasium as gym
from gymnasium.envs.registration import EnvSpec

from intentlab.envs import make
from intentlab.errors import unknown


class _Handed(gym.Wrapper):
    """Gymnasium can make it again from its spec, and it closes its camera before EGL ends."""

    def __init__(self, env: gym.Env, spec: EnvSpec) -> None:
        super().__init__(env)
        self._own_spec, self._rendered = spec, False

    @property
    def spec(self) -> EnvSpec:  # type: ignore[override]
        return self._own_spec

    def render(self) -> Any:
        frame = self.env.render()
        if not self._rendered:
            self._rendered = True
            atexit.register(self.close)  # after EGL's own handler, so that it runs before it
        return frame

    def close(self) -> None:
        atexit.unregister(self.close)
        self._rendered = False
        super().close()


def make_env(name: str, horizon: int | None = None, render_mode: str = "rgb_array") -> gym.Env:
    """One of the InfeRL paper's environments, or any Gymnasium id. With a `horizon`, episodes last just that long."""
    if render_mode != "rgb_array":
        raise unknown("render_mode", str(render_mode), ["rgb_array"])
    env = make.make_env(name, horizon)
    env.metadata = env.metadata | {"render_modes": ["rgb_array"]}
    spec = EnvSpec("intentlab/Scene", f"{__name__}:make_env", kwargs={"name": name, "horizon": horizon})
    return _Handed(env, spec)
