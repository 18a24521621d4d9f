"""dm_control's environments as bodies, with the tasks of their domain."""

import pickle
from collections.abc import Callable, Sequence
from functools import cache, cached_property, lru_cache, partial
from typing import Any

import gymnasium as gym
import numpy as np

from intentlab.arrays import Array
from intentlab.bodies.environment import EnvironmentBody
from intentlab.errors import InputError, unknown
from intentlab.states import Measures
from intentlab.tasks.names import Family, Tasks
from intentlab.tasks.task import Task, Term
from intentlab.vision import gl

PREFIX = "dm_control/"
# dm_control requires labmaze, which has no build for Python 3.13, and which its Control Suite never imports.
REMEDY = "pip install absl-py dm-env dm-tree lxml protobuf && pip install --no-deps dm_control"


def _suite() -> Any:
    gl.backend()
    try:
        from dm_control import suite
    except ModuleNotFoundError as error:
        raise InputError(f"dm_control's environments need {error.name}, which is missing. Run: {REMEDY}") from error
    return suite


def load(name: str, **settings: Any) -> Any:
    """The environment `dm_control/DOMAIN-TASK`. `settings` are those of `suite.load`."""
    if name not in (known := [f"{PREFIX}{domain}-{task}" for domain, task in _suite().ALL_TASKS]):
        raise unknown("environment", name, known)
    return _suite().load(*name.removeprefix(PREFIX).split("-"), **settings)


class ControlEnv(gym.Env):
    """A `dm_control.rl.control.Environment`, stepped without its reward, which the editing never reads.

    Its observations are joined in their own order, as `flat_observation` joins them.
    """

    render_mode = "rgb_array"

    def __init__(self, env: Any) -> None:
        self.env, self.model, self.dt, actions = env, env.physics.model.ptr, env.control_timestep(), env.action_spec()
        self.action_space = gym.spaces.Box(actions.minimum, actions.maximum, actions.shape, np.float64)
        size = sum(int(np.prod(part.shape)) for part in env.observation_spec().values())
        self.observation_space = gym.spaces.Box(-np.inf, np.inf, (size,), np.float64)
        self.physics, self._substeps = env.physics, round(self.dt / env.physics.timestep())

    def _observe(self) -> Array:
        return np.concatenate(list(self.env.task.get_observation(self.physics).values()), axis=None)

    def reset(self, *, seed: int | None = None, options: dict | None = None) -> tuple[Array, dict]:
        self.env.task.random.seed(seed)
        self.env.reset()
        return self._observe(), {}

    def step(self, action: Array) -> tuple[Array, float, bool, bool, dict]:
        from dm_control.rl.control import PhysicsError

        task, physics = self.env.task, self.physics
        task.before_step(action, physics)
        try:
            physics.step(self._substeps)
        except PhysicsError:
            return np.full(self.observation_space.shape or (), np.nan), 0.0, True, False, {}
        task.after_step(physics)
        return self._observe(), 0.0, task.get_termination(physics) is not None, False, {}


_loaded = cache(load)


@lru_cache(maxsize=32)  # an edit asks for the inference states' rewards several times, and each takes seconds
def _rewards(name: str, packed: bytes) -> Array:
    env, rewards = _loaded(name), []
    model, data = env.physics.model, env.physics.data.ptr
    *cuts, width = np.cumsum([model.nq, model.nv, model.na, model.nu])
    for state in zip(*np.split(np.frombuffer(packed).reshape(-1, width), cuts, axis=1), strict=True):
        data.qpos[:], data.qvel[:], data.act[:], data.ctrl[:] = state
        env.physics.forward()
        rewards.append(env.task.get_reward(env.physics))
    return np.array(rewards, dtype=np.float64)


def own_reward(measures: Measures, name: str) -> Array:
    """The reward that the environment `name` gives in each state."""
    parts = measures.qpos, measures.qvel, measures.states.act, measures.ctrl
    return _rewards(name, np.column_stack(parts).astype(np.float64).tobytes())


def domain_tasks(name: str) -> Tasks:
    """The tasks of the same domain and model. One that redraws its model, as a target's place, is not of the state."""

    def model_of(one: str, seed: int | None) -> bytes:
        env = load(one, task_kwargs={"random": seed})
        if seed is not None:
            env.reset()
        return pickle.dumps(env.physics.model.ptr)

    domain, ours, families = name.removeprefix(PREFIX).split("-")[0], model_of(name, None), []
    for task in _suite().TASKS_BY_DOMAIN[domain]:
        if model_of(one := f"{PREFIX}{domain}-{task}", None) == ours and model_of(one, 0) == model_of(one, 1):
            reward = Term(task, own_reward, (one,), f"dm_control's own reward for {domain} {task}")
            families.append(Family(task, task, partial(Task.of, reward), task.replace("_", " ")))
    return Tasks(tuple(family.form for family in families), tuple(families))


class ControlSuiteBody(EnvironmentBody):
    """`make` builds a dm_control environment. If `name` is one of the suite's, it has its domain's tasks."""

    def __init__(
        self, make: Callable[[], Any], first: Any, name: str, episode_steps: int | None, fixed_start: bool
    ) -> None:
        if episode_steps is None and np.isfinite(first._step_limit):
            episode_steps = int(np.ceil(first._step_limit))
        super().__init__(lambda: ControlEnv(make()), ControlEnv(first), name, episode_steps, fixed_start)
        self._suite_name = name if name.startswith(PREFIX) else None

    @cached_property
    def own_tasks(self) -> Tasks:  # type: ignore[override]
        return domain_tasks(self._suite_name) if self._suite_name else Tasks()

    def physical_state(self, envs: Sequence[Any]) -> dict[str, Array]:
        data = [env.physics.data.ptr for env in envs]
        return {part: np.array([getattr(one, part) for one in data]) for part in ("qpos", "qvel", "act")}
