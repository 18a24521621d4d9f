"""Deep Q-learning."""

from collections.abc import Mapping
from typing import Any, ClassVar

import gymnasium as gym
from stable_baselines3 import DQN
from stable_baselines3.dqn.policies import DQNPolicy

from intentlab.arrays import Array
from intentlab.errors import InputError
from intentlab.training.algorithms.buffers import UncopiedReplay
from intentlab.training.algorithms.q_network import NumpyDqnPolicy
from intentlab.training.algorithms.replay import ReplayingAlgorithm
from intentlab.training.algorithms.standardise import Standardise
from intentlab.training.mlp import FlatAdam


class Dqn(ReplayingAlgorithm):
    """RL Zoo's CartPole settings, with a narrower network, fewer updates and a learning rate that falls to zero.

    Its policy swings between balancing and falling, and the last one is a matter of luck. So the best is kept, as in
    Mnih et al. (2015).
    """

    candidates, policy_class = 20, DQNPolicy
    policy_settings: ClassVar[dict[str, Any]] = {"features_extractor_class": Standardise, "net_arch": [128, 128]}
    model: DQN

    @classmethod
    def check_actions(cls, space: gym.Space, env_name: str) -> None:
        if not isinstance(space, gym.spaces.Discrete):
            raise InputError(f"DQN needs discrete actions, and those of {env_name} are continuous; use ppo or sac")

    @classmethod
    def settings_for(cls, weights: Mapping[str, Any]) -> dict[str, Any]:
        """A saved network keeps its own width, which was 256 in version 0.1.0."""
        biases = weights.get("q_net.q_net.0.bias")
        return cls.policy_settings | ({} if biases is None else {"net_arch": [len(biases)] * 2})

    def _build(self, **common: Any) -> DQN:
        model = DQN(
            NumpyDqnPolicy,
            learning_rate=self._schedule(4e-3, 0),
            gamma=self._run.discount or 0.99,
            batch_size=64,
            buffer_size=self.replay_steps * self.environments,
            replay_buffer_class=UncopiedReplay,
            learning_starts=1000,
            target_update_interval=10,
            train_freq=256 // self.environments,
            gradient_steps=64,
            policy_kwargs=self._policy_settings | {"optimizer_class": FlatAdam},
            **common,
        )
        model.exploration_schedule = self._schedule(1.0, 0.04, share=0.16)
        return model

    def restore(self, state: dict[str, Array]) -> None:
        super().restore(state)
        self.model.exploration_rate = self.model.exploration_schedule(0)
