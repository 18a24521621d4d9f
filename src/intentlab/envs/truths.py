"""True rewards that users register, which replace an environment's own in audits and training."""

from collections.abc import Callable
from typing import Any

import gymnasium as gym
import numpy as np

from intentlab.envs import names
from intentlab.errors import InputError
from intentlab.plugins import Registry, hash_plugin
from intentlab.user_code import BatchFunction

TRUTHS: Registry[BatchFunction] = Registry("truth")


def register_truth(env: str, reward: Callable) -> None:
    """Make `reward(observations, actions)` the true reward of the environment that is named `env`."""
    if names.GYMNASIUM_IDS.get(env, env) not in gym.registry:
        raise InputError(
            f"a truth belongs to an environment, and there is no {env!r}; register that with Gymnasium first"
        )
    TRUTHS.add(names.canonical(env), BatchFunction(reward, "the truth"))


class RegisteredTruth(gym.Wrapper, gym.utils.RecordConstructorArgs):
    """Pays the truth that is registered for `name`, of the flat observation after each step and the step's action."""

    def __init__(self, env: gym.Env, name: str) -> None:
        gym.utils.RecordConstructorArgs.__init__(self, name=name)
        super().__init__(env)
        self._name = name

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        observation, _, terminated, truncated, info = self.env.step(action)
        batches = np.array([gym.spaces.flatten(self.observation_space, observation)]), np.reshape(action, (1, -1))
        return observation, float(TRUTHS[self._name](*batches, shape=(1,))[0]), terminated, truncated, info


def with_truth(env: gym.Env, name: str) -> gym.Env:
    return RegisteredTruth(env, name) if name in TRUTHS else env


def environment_hashes(name: str) -> dict[str, str]:
    """Hashes of a plug-in's code behind an environment: its truth, and the class that was registered for its id."""
    name, hashes = names.canonical(name), {}
    if (spec := gym.registry.get(name)) and callable(spec.entry_point):
        hashes[f"environment {name}"] = hash_plugin((spec.entry_point, spec.kwargs, spec.max_episode_steps))
    return hashes | ({f"truth {name}": hash_plugin(TRUTHS[name].function)} if name in TRUTHS else {})


def return_range(name: str, horizon: int | None) -> tuple[float, float] | None:
    """The least and the greatest true return, for the environments that pay 0 or 1 a step. Otherwise it is None."""
    limit = {"CartPole-v1": 500, "InvertedPendulum-v5": 1000}.get(names.GYMNASIUM_IDS.get(name, name))
    return None if limit is None or names.canonical(name) in TRUTHS else (0, horizon or limit)
