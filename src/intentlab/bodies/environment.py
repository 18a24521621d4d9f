"""Any Gymnasium environment as a body. Copies of it step together, so that the policy sees them as one batch."""

import hashlib
import pickle
import sys
import warnings
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import gymnasium as gym
import mujoco
import numpy as np
from PIL import Image

from intentlab.arrays import Array
from intentlab.bodies.base import Body
from intentlab.bodies.randomness import global_states, leaving_global_generators
from intentlab.bodies.rendering import renderer
from intentlab.errors import InputError
from intentlab.fingerprints import Fingerprint
from intentlab.plugins import hash_code
from intentlab.settings.editing import Timing
from intentlab.states import Measures, States
from intentlab.user_code import blaming

MAX_OBSERVATION_SIZE = 4096
TRIAL_STEPS = 20  # that show whether an environment follows its seed
UNLIMITED_STEPS = 1000  # of an episode of an environment that sets no limit
DEFAULT_FRAME_RATE = 30
OWN_GENERATOR = "call super().reset(seed=seed), and draw only from self.np_random"
ACTION_SPACES = gym.spaces.Box | gym.spaces.Discrete | gym.spaces.MultiDiscrete | gym.spaces.MultiBinary


def _time_limit(env: gym.Env) -> float:
    own = env._max_episode_steps if isinstance(env, gym.wrappers.TimeLimit) else np.inf
    return min(own, _time_limit(env.env)) if isinstance(env, gym.Wrapper) else own


def _unchecked(env: gym.Env) -> gym.Env:
    """Without Gymnasium's checker, which keeps a copy of the first episode that it saw."""
    if isinstance(env, gym.Wrapper):
        env.env = _unchecked(env.env)
    return env.env if isinstance(env, gym.wrappers.PassiveEnvChecker) else env


class EnvironmentBody(Body):
    """`make` builds a copy of the environment, and `first` is one that is built already.

    Unless it has a `fixed_start`, different seeds must give it different episodes.
    """

    batch_size = 32

    def __init__(
        self, make: Callable[[], gym.Env], first: gym.Env, name: str, episode_steps: int | None, fixed_start: bool
    ) -> None:
        self.name, self.label, self._make, self._envs = name, f"the environment {name}", make, [first]
        with blaming(self.label):
            self._seen, self._actions = first.observation_space, first.action_space
            self._is_array = isinstance(self._seen, gym.spaces.Box)
            self.observation_size = gym.spaces.flatdim(self._seen)
        if not isinstance(self._actions, ACTION_SPACES):
            raise InputError(f"{self.label} has the action space {self._actions}; its actions must be one array")
        if self.observation_size > MAX_OBSERVATION_SIZE:
            raise InputError(
                f"{self.label} has observations of {self.observation_size} numbers, and the limit is "
                f"{MAX_OBSERVATION_SIZE}; wrap it so that it gives your encoder's features in place of pictures"
            )
        self.action_size, self._fixed_start = int(np.prod(self._actions.shape or ())), fixed_start
        step = getattr(first.unwrapped, "dt", None)
        rate = first.metadata.get("render_fps") or DEFAULT_FRAME_RATE
        self.control_step = step if isinstance(step, float) else 1 / rate
        if episode_steps and episode_steps > (cut := _time_limit(first)):
            raise InputError(
                f"episode_steps is {episode_steps}, but {self.label} is limited to {cut} steps; "
                f"make it with max_episode_steps={episode_steps}"
            )
        limit = episode_steps if episode_steps is not None else getattr(first.spec, "max_episode_steps", None)
        self._check_seeding()
        self.episode_steps = Timing(self._own_limit() if limit is None else limit).episode_steps

    def copies(self, count: int) -> list[gym.Env]:
        with blaming(self.label):
            self._envs += [self._make() for _ in range(count - len(self._envs))]
        if len({id(env.unwrapped) for env in self._envs}) < len(self._envs):
            raise InputError(f"the function that makes {self.label} must make a new one each time")
        return self._envs[:count]

    def _flat(self, observation: Any) -> Array:
        flat = np.asarray(observation if self._is_array else gym.spaces.flatten(self._seen, observation)).ravel()
        if flat.shape != (self.observation_size,):
            raise InputError(f"{self.label} gave {flat.size} observations, but its space has {self.observation_size}")
        return flat.copy()  # an environment may write each observation into the same array

    def reset(self, env: gym.Env, seed: int) -> Array:
        """It may use a global generator that it seeds, which a second reset then leaves in the same state."""
        before, seen = global_states(), env.reset(seed=int(seed))[0]
        if global_states() != before:
            with leaving_global_generators(self.label, OWN_GENERATOR):
                seen = env.reset(seed=int(seed))[0]
        return self._flat(seen)

    def advance(self, env: gym.Env, action: Array) -> tuple[Array, bool]:
        """One step, from a flat action to a flat observation and whether the episode has ended."""
        shaped = action.astype(self._actions.dtype).reshape(self._actions.shape or ())[()]
        if not isinstance(self._actions, gym.spaces.Box) and (shaped not in self._actions or (action % 1).any()):
            raise InputError(f"the agent chose the action {action}, which is not in {self._actions} of {self.name}")
        observation, _, terminated, truncated, _ = env.step(shaped)
        return self._flat(observation), bool(terminated or truncated)

    def physical_state(self, envs: Sequence[gym.Env]) -> dict[str, Array]:
        """The parts of `States` that are kept beside observations and actions."""
        return {}

    def _trial(self, env: gym.Env, seed: int, steps: int, beside: gym.Env | None = None) -> Array:
        """The observations of an episode under random actions, which are the same in every trial.

        The copy `beside` plays another seed's episode meanwhile.
        """
        self._actions.seed(0)
        with blaming(self.label):
            seen, ended = [self.reset(env, seed)], False
            if beside is not None:
                self.reset(beside, seed + 1)
        with blaming(self.label), leaving_global_generators(self.label, OWN_GENERATOR):
            while len(seen) <= steps and not ended:
                action = np.ravel(self._actions.sample())
                if beside is not None and self.advance(beside, action)[1]:
                    beside = None
                observation, ended = self.advance(env, action)
                seen.append(observation)
        return np.array(seen)

    def _check_seeding(self) -> None:
        first, second = self.copies(2)
        zero, *others, again = (self._trial(first, seed, TRIAL_STEPS) for seed in (0, 1, 2, 3, 4, 5, 6, 7, 0))
        if not np.isfinite(zero[:2]).all():
            raise InputError(f"{self.label} gave an observation with NaN or infinity")
        if not np.array_equal(zero, again, equal_nan=True):
            raise InputError(
                f"{self.label} ignores its seed: the same seed and actions gave two episodes. Call "
                "super().reset(seed=seed), draw only from self.np_random, and keep nothing between episodes."
            )
        if not np.array_equal(zero, self._trial(second, 0, TRIAL_STEPS), equal_nan=True):
            raise InputError(f"two copies of {self.label} differ on one seed; give a function that makes it alike")
        if not np.array_equal(zero, self._trial(first, 0, TRIAL_STEPS, beside=second), equal_nan=True):
            raise InputError(
                f"copies of {self.label} share a random generator or other state, so an episode would depend on "
                "which others run beside it; keep all of it on self, and draw only from self.np_random"
            )
        if all(np.array_equal(zero, other) for other in others) and not self._fixed_start:
            raise InputError(
                f"{self.label} ignores its seed: every seed gives the same episode, so an edit could not be confirmed "
                "on fresh ones. Draw its start from self.np_random, or say make_agent(..., fixed_start=True)."
            )

    def _own_limit(self) -> int:
        """The step at which it ends by itself, if it always does so at the same one."""
        lengths = {len(self._trial(self._envs[0], seed, UNLIMITED_STEPS)) - 1 for seed in range(3)}
        return lengths.pop() if len(lengths) == 1 else UNLIMITED_STEPS

    @cached_property
    def identity(self) -> str:
        """Its settings are the values that two new copies share after a step or two from different seeds."""
        with blaming(self.label):
            envs = _unchecked(self._make()), _unchecked(self._make())
            model, kind = getattr(envs[0].unwrapped, "model", None), type(envs[0].unwrapped)
            physics = pickle.dumps(model, 5) if isinstance(model, mujoco.MjModel) else b""
        for seed, env in enumerate(envs):
            self._trial(env, seed, seed + 1)
        one, other = ((self._make, env.reset, env.step, getattr(env.unwrapped.spec, "kwargs", None)) for env in envs)
        values = Fingerprint.of(one).shared_with(Fingerprint.of(other)).whole
        version = getattr(sys.modules.get(kind.__module__.partition(".")[0]), "__version__", None)
        settings = self.episode_steps, self._fixed_start, version, hash_code(one), values
        return hashlib.sha256(physics + repr(settings).encode()).hexdigest()

    def simulate(self, seeds: Sequence[int]) -> "_Lockstep":
        return _Lockstep(self, seeds)

    def start_key(self, seed: int) -> bytes:
        return b"" if self._fixed_start else str(seed).encode()

    def measures(self, states: States) -> Measures:
        return Measures(states, lambda _: states.require("observation"))

    @cached_property
    def renders(self) -> bool:  # type: ignore[override]
        """Whether it gives frames. One that says so, and then fails to, is reported and goes without videos."""
        if "rgb_array" not in [self._envs[0].render_mode, *self._envs[0].metadata.get("render_modes", [])]:
            return False
        try:
            with blaming(f"rendering {self.label}"):
                render = self._render
                self.reset(self._filmed, 0)
                Image.fromarray(np.asarray(render()))
        except InputError as error:
            warnings.warn(f"There will be no pictures: {error}", stacklevel=2)
            return False
        return True

    @cached_property
    def _filmed(self) -> gym.Env:
        return self._make()

    @cached_property
    def _render(self) -> Callable[[], Any]:
        return renderer(self._filmed)

    def frames(self, seed: int, episode: States, steps: Sequence[int], size: int) -> list[Array]:
        """The stored actions are fed to the environment again, and must lead to the stored observations."""
        frames, wanted = {}, set(steps)
        with blaming(self.label):
            render = self._render  # which resets the environment when it is first made
            self.reset(self._filmed, seed)
            for step in range(max(steps) + 1):
                if not np.array_equal(self.advance(self._filmed, episode.ctrl[step])[0], episode.observation[step]):
                    raise InputError(f"{self.label} did not repeat the episode of seed {seed}, so it cannot be filmed")
                if step in wanted:
                    image = Image.fromarray(np.asarray(render())).convert("RGB")
                    frames[step] = np.asarray(image.resize((2 * round(size * image.width / image.height / 2), size)))
        return [frames[step] for step in steps]


class _Lockstep:
    def __init__(self, body: EnvironmentBody, seeds: Sequence[int]) -> None:
        self._body, self._envs = body, body.copies(len(seeds))
        with blaming(body.label):
            self._seen = np.array(list(map(body.reset, self._envs, seeds)), dtype=np.float64)

    def observe(self, rows: Array) -> Array:
        return self._seen[rows]

    def step(self, rows: Array, actions: Array) -> tuple[States, Array, Array]:
        envs = [self._envs[row] for row in rows]
        with blaming(self._body.label):
            seen, ended = map(np.array, zip(*map(self._body.advance, envs, actions), strict=True))
        diverged = ~np.isfinite(seen).all(axis=1)
        self._seen[rows[~diverged]] = seen[~diverged]
        return States(ctrl=actions, observation=self._seen[rows], **self._body.physical_state(envs)), diverged, ended
