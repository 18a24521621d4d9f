"""Stable-Baselines3's actor-critic policy, computed in NumPy. It draws the same random numbers as the library's."""

import math
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from stable_baselines3.common.policies import ActorCriticPolicy
from torch import Tensor, nn

from intentlab.arrays import Array
from intentlab.training.algorithms.standardise import Standardise
from intentlab.training.mlp import FlatWeights, NumpyMlp


class _Categorical:
    """The distribution of discrete actions, from logits (actions, samples)."""

    def __init__(self, logits: Array) -> None:
        shifted = logits - logits.max(axis=0)
        self._log_chances = shifted - np.log(np.exp(shifted).sum(axis=0))

    def choose(self, deterministic: bool) -> Array:
        if deterministic:
            return self._log_chances.argmax(axis=0)
        waits = torch.empty(self._log_chances.shape[::-1]).exponential_().numpy()  # as `torch.multinomial` draws
        return (np.exp(self._log_chances).T / waits).argmax(axis=1)

    def log_prob(self, actions: Array) -> Array:
        return self._log_chances[actions, np.arange(len(actions))]

    def backward(self, actions: Array, slope: Array) -> Array:
        """Return the loss's gradient by the logits, from that by the actions' log-probabilities."""
        return slope * ((np.arange(len(self._log_chances))[:, None] == actions) - np.exp(self._log_chances))


class _Gaussian:
    """The distribution of continuous actions, from means (numbers, samples) and a learnt deviation for each number."""

    def __init__(self, means: Array, log_std: Array, log_std_gradient: Array) -> None:
        self._means, self._log_std, self._log_std_gradient = means, log_std, log_std_gradient
        self._std = np.exp(log_std)[:, None]

    def choose(self, deterministic: bool) -> Array:
        if deterministic:
            return self._means.T
        return self._means.T + self._std.T * torch.randn(self._means.shape[::-1]).numpy()

    def log_prob(self, actions: Array) -> Array:
        noise = (actions.T - self._means) / self._std
        return -0.5 * (noise * noise).sum(axis=0) - (self._log_std.sum() + len(noise) * math.log(2 * math.pi) / 2)

    def backward(self, actions: Array, slope: Array) -> Array:
        """Return the loss's gradient by the means, and set that by the deviations."""
        noise = (actions.T - self._means) / self._std
        self._log_std_gradient[:] = (noise * noise - 1) @ slope
        return slope * noise / self._std


class NumpyActorCritic(ActorCriticPolicy):
    """Its `state_dict` is that of an `ActorCriticPolicy` with the same settings."""

    features_extractor: Standardise

    @cached_property
    def _weights(self) -> FlatWeights:
        return FlatWeights(self)

    @cached_property
    def _actor(self) -> NumpyMlp:
        return NumpyMlp([*self.mlp_extractor.policy_net, self.action_net], self._weights)

    @cached_property
    def _critic(self) -> NumpyMlp:
        return NumpyMlp([*self.mlp_extractor.value_net, self.value_net], self._weights)

    @property
    def device(self) -> torch.device:
        return torch.device("cpu")

    def parameters(self, recurse: bool = True) -> Iterator[nn.Parameter]:
        yield self._weights.flat

    def set_training_mode(self, mode: bool) -> None:
        """No layer acts differently in training."""

    def _distribution(self, outputs: Array) -> _Categorical | _Gaussian:
        if isinstance(self.action_space, spaces.Discrete):
            return _Categorical(outputs)
        return _Gaussian(outputs, *self._weights.arrays(self.log_std))

    def forward(self, obs: Tensor, deterministic: bool = False) -> Any:
        """Return actions, values and the actions' log-probabilities, without gradients."""
        inputs = self.features_extractor.columns(obs.numpy())
        distribution = self._distribution(self._actor(inputs)[-1])
        actions = distribution.choose(deterministic)
        shaped = actions.reshape(-1, *self.action_space.shape or ())
        return tuple(map(torch.from_numpy, (shaped, self._critic(inputs)[-1].T, distribution.log_prob(actions))))

    def predict_values(self, obs: Any) -> Tensor:
        return torch.from_numpy(self._critic(self.features_extractor.columns(obs.numpy()))[-1].T)

    def evaluate_actions(self, obs: Any, actions: Tensor) -> tuple[Tensor, Tensor, None]:
        """Return differentiable values and log-probabilities. PPO estimates the entropy from the latter."""
        inputs, taken = self.features_extractor.columns(obs.numpy()), actions.numpy()
        actor, critic = self._actor(inputs), self._critic(inputs)
        distribution = self._distribution(actor[-1])

        def backward(by_value: Array, by_log_prob: Array) -> None:
            self._critic.backward(critic, by_value[None])
            self._actor.backward(actor, distribution.backward(taken, by_log_prob))

        values, log_prob = self._weights.tensors([critic[-1][0], distribution.log_prob(taken)], backward)
        return values, log_prob, None

    def predict(
        self, observation: Any, state: Any = None, episode_start: Any = None, deterministic: bool = False
    ) -> tuple[Array, Any]:
        outputs, space = self._actor(self.features_extractor.columns(observation))[-1], self.action_space
        actions = self._distribution(outputs).choose(deterministic).reshape(observation.shape[:-1] + space.shape)
        return (actions.clip(space.low, space.high) if isinstance(space, spaces.Box) else actions), state
