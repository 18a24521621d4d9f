"""Environments by name, with or without termination."""

from dataclasses import replace
from typing import Any

import gymnasium as gym
from gymnasium.envs.mujoco import MujocoEnv
from gymnasium.envs.registration import EnvSpec

from intentlab.envs import names
from intentlab.envs.exposure import LongExposure
from intentlab.envs.lean_mujoco import LEAN_ENVS
from intentlab.envs.outside_mujoco import OutsideMujocoScene, first_view
from intentlab.envs.paper_mujoco import VIEWS, PaperMujocoScene
from intentlab.envs.scenes import CartPoleScene, SceneWrapper
from intentlab.envs.truths import TrueReward
from intentlab.errors import InputError, unknown
from intentlab.vision import gl

DEFAULT_TIME_LIMIT, CARTPOLE_TIME_LIMIT = 1000, 500
# The most numbers in an observation: for the MLP policies and the surrogate, and for flattening it at all.
MAX_STATE_SIZE, MAX_OBSERVATION_SIZE = 1024, 2**25


class FixedHorizon(gym.Wrapper, gym.utils.RecordConstructorArgs):
    """Makes every episode last `horizon` steps.

    After a failure the environment is stepped on if `steps_on`. Otherwise its last state is held, and earns nothing.
    """

    def __init__(self, env: gym.Env, horizon: int, steps_on: bool) -> None:
        gym.utils.RecordConstructorArgs.__init__(self, horizon=horizon, steps_on=steps_on)
        super().__init__(env)
        self._horizon, self._steps_on, self._steps, self._held = horizon, steps_on, 0, None

    def reset(self, **kwargs: Any) -> tuple[Any, dict[str, Any]]:
        self._steps, self._held = 0, None
        return self.env.reset(**kwargs)

    def step(self, action: Any) -> tuple[Any, Any, bool, bool, dict[str, Any]]:
        self._steps += 1
        over = self._steps >= self._horizon
        if self._held is not None:
            return self._held, 0.0, False, over, {}
        observation, reward, terminated, truncated, info = self.env.step(action)
        if truncated or (terminated and not self._steps_on):
            self._held = observation
        return observation, reward, False, over, info


def _unlimited(name: str) -> gym.Env:
    """Make a registered environment as it comes, less its time limit."""
    try:
        return gym.make(name, max_episode_steps=-1, disable_env_checker=True)
    except gym.error.UnregisteredEnv as error:
        raise unknown("environment", name, [*names.GYMNASIUM_IDS, *gym.registry]) from error
    except (gym.error.Error, ImportError) as error:
        raise InputError(f"cannot make the environment {name!r}: {error}") from error


def _check(env: gym.Env, name: str, max_size: int) -> None:
    if "rgb_array" not in env.metadata.get("render_modes", []):
        raise InputError(f"the environment {name!r} cannot render 'rgb_array' frames, so CLIP has nothing to score")
    if not isinstance(env.action_space, gym.spaces.Box | gym.spaces.Discrete):
        raise InputError(f"{name!r} has the action space {env.action_space}; only Box and Discrete are supported")
    if not env.observation_space.is_np_flattenable:
        raise InputError(f"the observations of {name!r} vary in size, and only those of one size are supported")
    if (size := gym.spaces.flatdim(env.observation_space)) > max_size:
        raise InputError(
            f"an observation of {name!r} has {size:,} numbers, and the limit is {max_size:,}. Images and other large "
            "observations are not supported: register a version that observes its state, or wrap it in "
            "intentlab.InferredReward and train it with your own learner"
        )


def _make(name: str, horizon: int | None, scenery: bool, max_size: int, lean: bool) -> SceneWrapper:
    if horizon is not None and horizon < 1:
        raise InputError(f"a horizon is at least 1 step, not {horizon}")
    name = names.canonical(name)
    gl.backend()
    options: dict[str, Any] = {"render_mode": "rgb_array", "disable_env_checker": True}
    if name in names.ICONS:
        spec = EnvSpec(f"intentlab/{name}", "intentlab.envs.cartpole:CartPole", order_enforce=False)
        limit = int(horizon or CARTPOLE_TIME_LIMIT)
        return CartPoleScene(gym.make(spec, limit, variant=name, terminates=horizon is None, **options))
    with _unlimited(names.GYMNASIUM_IDS.get(name, name)) as probe:
        _check(probe, name, max_size)
        identifier, is_mujoco = probe.unwrapped.spec.id, isinstance(probe.unwrapped, MujocoEnv)  # type: ignore[union-attr]
        view = first_view(probe) if is_mujoco and name not in VIEWS else None
    spec = gym.spec(identifier)
    if lean and name in LEAN_ENVS:
        spec = replace(spec, entry_point=LEAN_ENVS[name])
    if horizon is None:
        env = gym.make(spec, spec.max_episode_steps or DEFAULT_TIME_LIMIT, **options)
    else:
        env = FixedHorizon(gym.make(spec, -1, **options), horizon, steps_on=is_mujoco)
    if not (isinstance(env.observation_space, gym.spaces.Box) and len(env.observation_space.shape) == 1):
        env = gym.wrappers.FlattenObservation(env)
    if view:
        return OutsideMujocoScene(env, **view)
    return PaperMujocoScene(env, name, scenery) if is_mujoco else SceneWrapper(env)


def make_env(name: str, horizon: int | None = None, render_mode: str = "rgb_array") -> SceneWrapper:
    """Make one of the InfeRL paper's environments, or any Gymnasium id. With a `horizon`, episodes last that long."""
    if render_mode != "rgb_array":
        raise unknown("render_mode", str(render_mode), ["rgb_array"])
    return _make(name, horizon, False, MAX_OBSERVATION_SIZE, lean=False)


def make_state_env(
    name: str, horizon: int | None = None, scenery: bool = False, truth: str | None = None, exposure: int = 1
) -> gym.Env:
    """Make an environment to audit or train on, which has to observe a state and not an image.

    `scenery` keeps the floor's pattern in the paper's environments, so that a video shows motion. `truth` names a
    reward to take the place of its own. Its pictures and scenes span `exposure` steps.
    """
    env: gym.Env = _make(name, horizon, scenery, MAX_STATE_SIZE, lean=True)
    if truth is not None:
        env = TrueReward(env, names.canonical(name), truth)
    if exposure > 1:
        env = LongExposure(env, exposure)
        env.records_exposure = False
    return env
