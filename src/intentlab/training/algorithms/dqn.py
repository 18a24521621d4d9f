"""Deep Q-learning."""

from typing import Any, ClassVar

import gymnasium as gym
import numpy as np
from stable_baselines3 import DQN
from stable_baselines3.common.buffers import ReplayBuffer
from stable_baselines3.dqn.policies import DQNPolicy

from intentlab.arrays import Array
from intentlab.errors import InputError
from intentlab.training.algorithms.base import RlAlgorithm, Standardise

REPLAY_FIELDS = ("observations", "next_observations", "actions", "rewards", "dones", "timeouts")


class Dqn(RlAlgorithm):
    """RL Zoo's CartPole settings."""

    environments, max_inputs, replay_steps, policy_class = 4, 2048, 25_000, DQNPolicy
    policy_settings: ClassVar[dict[str, Any]] = {
        "features_extractor_class": Standardise,
        "net_arch": [256, 256],
        "optimizer_kwargs": {"fused": True},
    }
    model: DQN

    @classmethod
    def check_actions(cls, space: gym.Space, env_name: str) -> None:
        if not isinstance(space, gym.spaces.Discrete):
            raise InputError(f"DQN needs discrete actions, and those of {env_name} are continuous; use ppo")

    def _build(self, **common: Any) -> DQN:
        model = DQN(
            learning_rate=2.3e-3,
            batch_size=64,
            buffer_size=self.replay_steps * self.environments,
            learning_starts=1000,
            target_update_interval=10,
            train_freq=256 // self.environments,
            gradient_steps=128,
            policy_kwargs=dict(self.policy_settings),
            **common,
        )
        model.exploration_schedule = self._schedule(1.0, 0.04, share=0.16)
        return model

    @property
    def _replay(self) -> ReplayBuffer:
        assert self.model.replay_buffer is not None
        return self.model.replay_buffer

    def relabel(self, rewards: Array) -> None:
        kept = rewards[-self.replay_steps :]
        self._replay.rewards[np.arange(self._replay.pos - len(kept), self._replay.pos)] = kept

    def snapshot(self) -> dict[str, Array]:
        replay = self._replay
        filled = {f"replay/{name}": getattr(replay, name)[: replay.size()] for name in REPLAY_FIELDS}
        return super().snapshot() | filled | {"replay/position": np.array([replay.pos, replay.full])}

    def restore(self, state: dict[str, Array]) -> None:
        super().restore(state)
        for name in REPLAY_FIELDS:
            getattr(self._replay, name)[: len(state[f"replay/{name}"])] = state[f"replay/{name}"]
        self._replay.pos, self._replay.full = int(state["replay/position"][0]), bool(state["replay/position"][1])
        self.model.exploration_rate = self.model.exploration_schedule(0)
