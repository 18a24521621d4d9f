"""Environments by name, with or without termination."""

from typing import Any

import gymnasium as gym
from gymnasium.envs.mujoco import MujocoEnv

from intentlab.envs import names
from intentlab.envs.cartpole import CartPole
from intentlab.envs.scenes import CartPoleScene, MujocoScene, SceneWrapper
from intentlab.errors import InputError, unknown
from intentlab.vision import gl

DEFAULT_TIME_LIMIT = 1000


class FixedHorizon(gym.Wrapper):
    """Episodes go on after a failure. Where stepping on is undefined, the last scene is held and earns nothing."""

    def __init__(self, env: gym.Env, steps_on: bool) -> None:
        super().__init__(env)
        self._steps_on, self._held = steps_on, None

    def reset(self, **kwargs: Any) -> tuple[Any, dict[str, Any]]:
        self._held = None
        return self.env.reset(**kwargs)

    def step(self, action: Any) -> tuple[Any, Any, bool, bool, dict[str, Any]]:
        if self._held is not None:
            return self._held, 0.0, False, False, {}
        observation, reward, terminated, truncated, info = self.env.step(action)
        if truncated or (terminated and not self._steps_on):
            self._held = observation
        return observation, reward, False, False, info


def _registered(name: str) -> tuple[gym.Env, int | None]:
    """The environment without its time limit, and that limit."""
    try:
        env = gym.make(name, max_episode_steps=-1, disable_env_checker=True)
    except gym.error.UnregisteredEnv as error:
        raise unknown("environment", name, [*names.GYMNASIUM_IDS, *gym.registry]) from error
    except (gym.error.Error, ImportError) as error:
        raise InputError(f"cannot make the environment {name!r}: {error}") from error
    identifier, modes = env.unwrapped.spec.id, env.metadata.get("render_modes", [])  # type: ignore[union-attr]
    env.close()
    if "rgb_array" not in modes:
        raise InputError(f"the environment {name!r} cannot render 'rgb_array' frames, so CLIP has nothing to score")
    env = gym.make(identifier, render_mode="rgb_array", max_episode_steps=-1, disable_env_checker=True)
    return env, gym.spec(identifier).max_episode_steps


def make_env(name: str, horizon: int | None = None, scenery: bool = False) -> SceneWrapper:
    """With a `horizon`, every episode lasts exactly that long. `scenery` keeps a floor pattern that shows motion."""
    name = names.canonical(name)
    gl.backend()
    if name in names.ICONS:
        cartpole = CartPole(name, terminates=horizon is None, render_mode="rgb_array")
        return CartPoleScene(gym.wrappers.TimeLimit(cartpole, horizon or 500))
    env, limit = _registered(names.GYMNASIUM_IDS.get(name, name))
    if not isinstance(env.action_space, gym.spaces.Box | gym.spaces.Discrete):
        raise InputError(f"{name!r} has the action space {env.action_space}; only Box and Discrete are supported")
    plain_mujoco = type(env.unwrapped).render is MujocoEnv.render
    if horizon is not None:
        env = FixedHorizon(env, steps_on=plain_mujoco)
    if not (isinstance(env.observation_space, gym.spaces.Box) and len(env.observation_space.shape) == 1):
        env = gym.wrappers.FlattenObservation(env)
    env = gym.wrappers.TimeLimit(env, horizon or limit or DEFAULT_TIME_LIMIT)
    return MujocoScene(env, name, scenery) if plain_mujoco else SceneWrapper(env)
