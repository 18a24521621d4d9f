"""Gymnasium wrappers for inferred rewards."""

from collections import deque
from collections.abc import Sequence
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.utils import RecordConstructorArgs

from intentlab.arrays import Array
from intentlab.envs.exposure import LongExposure, exposure_steps
from intentlab.envs.rewards import RewardStream, exact_features
from intentlab.errors import InputError
from intentlab.settings.frames import View, Window
from intentlab.settings.rewards import agreed
from intentlab.vision import gl
from intentlab.vision.prompts import PromptLike, Scorer, as_prompts, encoder_for
from intentlab.vision.protocol import Encoder
from intentlab.vision.views import viewed

Step = tuple[Any, Any, bool, bool, dict[str, Any]]


def _unbounded(size: int) -> gym.spaces.Box:
    return gym.spaces.Box(-np.inf, np.inf, (size,), np.float32)


def _require_frames(env: gym.Env) -> None:
    if env.render_mode != "rgb_array":
        raise InputError("the environment cannot render frames; make it with render_mode='rgb_array'")
    gl.configure_sdl()


class Witness(gym.Wrapper, RecordConstructorArgs):
    """A Gymnasium wrapper that puts each step's frame in `info["reward_input"]`, for `VecInferredReward`.

    A vector environment resets as soon as an episode ends, and would otherwise lose the last frame. With `scenes`, the
    wrapper gives the numbers that describe the picture in its place, which a surrogate takes.
    """

    def __init__(self, env: gym.Env, scenes: bool = False) -> None:
        RecordConstructorArgs.__init__(self, scenes=scenes)
        super().__init__(env)
        _require_frames(env)
        self._look = env.get_wrapper_attr("scene") if scenes else env.render
        env.set_wrapper_attr("records_exposure", not scenes, force=False)

    def step(self, action: Any) -> Step:
        observation, reward, terminated, truncated, info = self.env.step(action)
        return observation, reward, terminated, truncated, {**info, "reward_input": self._look()}


class History(gym.Wrapper, RecordConstructorArgs):
    """A Gymnasium wrapper that shows the policy the last `size` observations, and how many of them are in yet.

    This is the augmented MDP of the InfeRL paper's section 4.2, in which a reward on a window of frames is Markov.
    """

    def __init__(self, env: gym.Env, size: int) -> None:
        RecordConstructorArgs.__init__(self, size=size)
        super().__init__(env)
        self._recent: deque[Array] = deque(maxlen=size)
        self._size, self._steps = size, 0
        self.observation_space = _unbounded(size * gym.spaces.flatdim(env.observation_space) + 1)

    def _augmented(self) -> Array:
        return np.concatenate([*self._recent, [min(self._steps / self._size, 1)]], dtype=np.float32)

    def reset(self, **kwargs: Any) -> tuple[Array, dict[str, Any]]:
        observation, info = self.env.reset(**kwargs)
        self._recent.extend([np.ravel(observation)] * self._size)
        self._steps = 0
        return self._augmented(), info

    def step(self, action: Any) -> Step:
        observation, reward, terminated, truncated, info = self.env.step(action)
        self._recent.append(np.ravel(observation))
        self._steps += 1
        return self._augmented(), reward, terminated, truncated, info


class GoalConditioned(gym.Wrapper, RecordConstructorArgs):
    """A Gymnasium wrapper that draws one row of `embeddings` as each episode's goal.

    The row is appended to every observation, and its number is in `info["goal"]`. This gives the InfeRL paper's policy
    π(a | s, u).
    """

    def __init__(self, env: gym.Env, embeddings: Array) -> None:
        RecordConstructorArgs.__init__(self, embeddings=embeddings)
        super().__init__(env)
        self._embeddings, self._goal, self._random = embeddings, 0, np.random.default_rng(0)
        self.observation_space = _unbounded(gym.spaces.flatdim(env.observation_space) + embeddings.shape[1])

    def _with_goal(self, observation: Array) -> Array:
        return np.concatenate([np.ravel(observation), self._embeddings[self._goal]], dtype=np.float32)

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Array, dict]:
        observation, info = self.env.reset(seed=seed, options=options)
        if seed is not None:
            self._random = np.random.default_rng([seed, 1])
        self._goal = int(self._random.integers(len(self._embeddings)))
        return self._with_goal(observation), {**info, "goal": self._goal}

    def step(self, action: Any) -> Step:
        observation, reward, terminated, truncated, info = self.env.step(action)
        return self._with_goal(observation), reward, terminated, truncated, {**info, "goal": self._goal}


class ZeroBasedActions(gym.ActionWrapper, RecordConstructorArgs):
    """Numbers discrete actions from 0, as Stable-Baselines3 assumes, wherever the environment starts them."""

    def __init__(self, env: gym.Env) -> None:
        RecordConstructorArgs.__init__(self)
        super().__init__(env)
        assert isinstance(env.action_space, gym.spaces.Discrete)
        self._start, self.action_space = int(env.action_space.start), gym.spaces.Discrete(env.action_space.n)

    def action(self, action: Any) -> int:
        return self._start + int(action)


def exact_stream(
    prompts: PromptLike | Sequence[PromptLike],
    clip: str | Encoder | None,
    window: Window | None,
    scale: float,
    view: View | None,
    environments: int,
) -> RewardStream:
    listed = as_prompts(prompts)
    encoder = viewed(encoder_for(listed, clip), agreed(listed, "view", view or View()))
    scorers = [Scorer(encoder, prompt) for prompt in listed]
    stream = RewardStream(exact_features(encoder), scorers, agreed(listed, "window", window or Window()), environments)
    stream.scales *= scale
    return stream


class _SharedArguments(dict):
    """Recorded arguments that hold an encoder. Gymnasium would copy its weights for each wrapper's spec."""

    def __deepcopy__(self, memo: dict) -> "_SharedArguments":
        return self


class InferredReward(gym.Wrapper, RecordConstructorArgs):
    """A Gymnasium wrapper that replaces the reward by an image-text model's score of each rendered frame.

    `prompts`, `clip`, `window`, `scale` and `view` are as in `train`. With several prompts, wrap an environment that is
    `GoalConditioned` on them in the same order.
    """

    def __init__(
        self,
        env: gym.Env,
        prompts: PromptLike | Sequence[PromptLike],
        clip: str | Encoder | None = None,
        window: Window | None = None,
        scale: float = 1.0,
        view: View | None = None,
    ) -> None:
        self._saved_kwargs = _SharedArguments(prompts=prompts, clip=clip, window=window, scale=scale, view=view)
        _require_frames(env)
        self._stream = exact_stream(prompts, clip, window, scale, view, 1)
        if (steps := self._stream.window.exposed) > 1 and exposure_steps(env) == 1:
            env = LongExposure(env, steps)
        self._stream.check_exposure(exposure_steps(env))
        super().__init__(env)

    def reset(self, **kwargs: Any) -> tuple[Any, dict[str, Any]]:
        self._stream.reset()
        return self.env.reset(**kwargs)

    def step(self, action: Any) -> Step:
        observation, true_reward, terminated, truncated, info = self.env.step(action)
        frame: Any = self.env.render()
        (reward,) = self._stream([frame], [info.get("goal", 0)], [terminated or truncated])
        return observation, float(reward), terminated, truncated, {**info, "true_reward": true_reward}
