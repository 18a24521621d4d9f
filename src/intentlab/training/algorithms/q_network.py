"""Stable-Baselines3's DQN policy, computed in NumPy."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

from stable_baselines3.dqn.policies import DQNPolicy, QNetwork
from torch import Tensor, nn

from intentlab.arrays import Array
from intentlab.training.algorithms.standardise import Standardise
from intentlab.training.mlp import FlatWeights, NumpyMlp


class _NumpyQNetwork(QNetwork):
    features_extractor: Standardise

    @cached_property
    def _weights(self) -> FlatWeights:
        return FlatWeights(self)

    @cached_property
    def _mlp(self) -> NumpyMlp:
        return NumpyMlp(list(self.q_net), self._weights)

    def parameters(self, recurse: bool = True) -> Iterator[nn.Parameter]:
        yield self._weights.flat

    def forward(self, obs: Any) -> Tensor:
        values = self._mlp(self.features_extractor.columns(obs.numpy()))
        return self._weights.tensors([values[-1].T], lambda slope: self._mlp.backward(values, slope.T))[0]

    def best_actions(self, observations: Array) -> Array:
        return self._mlp(self.features_extractor.columns(observations))[-1].argmax(axis=0)


class NumpyDqnPolicy(DQNPolicy):
    """Its `state_dict` is that of a `DQNPolicy` with the same settings."""

    q_net: _NumpyQNetwork

    def make_q_net(self) -> QNetwork:
        return _NumpyQNetwork(**self._update_features_extractor(self.net_args, features_extractor=None))

    def parameters(self, recurse: bool = True) -> Iterator[nn.Parameter]:
        """Return the weights that are trained, which leaves out the target network's."""
        return self.q_net.parameters()

    def predict(
        self, observation: Any, state: Any = None, episode_start: Any = None, deterministic: bool = False
    ) -> tuple[Array, Any]:
        return self.q_net.best_actions(observation).reshape(observation.shape[:-1]), state
