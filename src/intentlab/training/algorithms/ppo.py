"""Proximal policy optimisation."""

from typing import Any, ClassVar

import gymnasium as gym
from stable_baselines3 import PPO
from stable_baselines3.common.policies import ActorCriticPolicy

from intentlab.errors import InputError
from intentlab.training.algorithms.actor_critic import NumpyActorCritic
from intentlab.training.algorithms.base import RlAlgorithm, is_pendulum
from intentlab.training.algorithms.buffers import UncopiedRollouts
from intentlab.training.algorithms.standardise import Standardise
from intentlab.training.mlp import FlatAdam


class Ppo(RlAlgorithm):
    """RL Zoo's CartPole settings for the pendulums. Elsewhere, Stable-Baselines3's defaults with larger batches."""

    environments, max_inputs, policy_class = 8, 32_768, ActorCriticPolicy
    policy_settings: ClassVar[dict[str, Any]] = {"features_extractor_class": Standardise, "log_std_init": -0.5}

    @classmethod
    def check_actions(cls, space: gym.Space, env_name: str) -> None:
        if isinstance(space, gym.spaces.Box) and not space.is_bounded():
            raise InputError(f"PPO needs bounded actions, and those of {env_name} are {space}")

    def _hyperparameters(self) -> dict[str, Any]:
        if not is_pendulum(self._run.env):
            return {"n_steps": 256, "gamma": self._run.discount or 0.99}
        return {
            "n_steps": 32,
            "n_epochs": 20,
            "gamma": self._run.discount or 0.98,
            "gae_lambda": 0.8,
            "learning_rate": self._schedule(1e-3, 0),
            "clip_range": self._schedule(0.2, 0),
        }

    def _build(self, **common: Any) -> PPO:
        settings = self._policy_settings | {"optimizer_class": FlatAdam, "optimizer_kwargs": {"eps": 1e-5}}
        common |= {"policy_kwargs": settings, "rollout_buffer_class": UncopiedRollouts}
        return PPO(NumpyActorCritic, batch_size=256, **self._hyperparameters(), **common)
