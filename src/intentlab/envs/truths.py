"""Truths: true rewards that stand in for an environment's own, when prompts and policies are judged."""

import re
from collections.abc import Callable, Sequence
from typing import Any

import gymnasium as gym
import numpy as np

from intentlab.arrays import Array
from intentlab.envs.behaviours import BEHAVIOURS
from intentlab.envs.names import BEHAVIOUR_ENVS
from intentlab.errors import InputError
from intentlab.plugins import Registry, hash_plugin
from intentlab.user_code import BatchFunction, name_of

# From a batch of actions, and the flattened observations that followed them, to a reward for each.
Truth = Callable[[Array, Array], Array]

TRUTHS: Registry[Truth] = Registry("truth", {name: behaviour.truth for name, behaviour in BEHAVIOURS.items()})


def register_truth(name: str, function: Truth) -> None:
    """Let `name` stand for `function(observations, actions)`, wherever an environment takes a truth."""
    BatchFunction(function, "a truth")
    TRUTHS.add(name, function)


def truth_name(truth: str | Truth | None) -> str | None:
    """Return the name by which settings and results know a truth. A function is registered under its own."""
    if truth is None or isinstance(truth, str):
        return truth
    register_truth(name := "function/" + re.sub(r"\W", "", name_of(truth)), truth)
    return name


def environment_hashes(name: str, truth: str | None = None) -> dict[str, str]:
    """Hashes of a plug-in's code behind an environment: the class that was registered for its id, and a truth."""
    hashes = TRUTHS.hashes(truth) if truth else {}
    if (spec := gym.registry.get(name)) and callable(spec.entry_point):
        hashes[f"environment {name}"] = hash_plugin((spec.entry_point, spec.kwargs, spec.max_episode_steps))
    return hashes


class TrueReward(gym.Wrapper):
    """Replaces the reward of the environment `env_name` by the truth that is registered as `name`."""

    def __init__(self, env: gym.Env, env_name: str, name: str) -> None:
        super().__init__(env)
        self._truth = BatchFunction(TRUTHS[name], "the truth")
        self.deferred = False  # whether a vector environment pays the reward
        if (own := BEHAVIOUR_ENVS.get(name, env_name)) != env_name:
            raise InputError(f"the truth {name} is a behaviour in {own}, and not in {env_name}")

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        observation, _, terminated, truncated, info = self.env.step(action)
        self.latest = np.array(observation), np.ravel(action)
        reward = 0.0 if self.deferred else float(self.pay_truth([self.latest])[0])
        return observation, reward, terminated, truncated, info

    def pay_truth(self, steps: Sequence[tuple[Array, Array]]) -> Array:
        """Return the reward of each pair of an observation and the action that led to it."""
        return self._truth(*map(np.array, zip(*steps, strict=True)), shape=(len(steps),))


def defer_truths(envs: Sequence[gym.Env]) -> Callable[[], Array] | None:
    """If the environments have a truth, stop each from calling it, and return a function that pays all their steps."""
    if not envs[0].has_wrapper_attr("pay_truth"):
        return None
    wrappers = [env.get_wrapper_attr("pay_truth").__self__ for env in envs]
    for wrapper in wrappers:
        wrapper.deferred = True
    return lambda: wrappers[0].pay_truth([wrapper.latest for wrapper in wrappers])
