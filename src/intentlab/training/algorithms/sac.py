"""Soft actor-critic."""

from typing import Any, ClassVar

import gymnasium as gym
import torch
from stable_baselines3 import SAC
from stable_baselines3.sac.policies import SACPolicy

from intentlab.arrays import Array
from intentlab.errors import InputError
from intentlab.training.algorithms.buffers import UncopiedReplay
from intentlab.training.algorithms.replay import ReplayingAlgorithm
from intentlab.training.algorithms.standardise import Standardise


class Sac(ReplayingAlgorithm):
    """Stable-Baselines3's settings, with smaller networks and one update for every four steps, to suit a processor."""

    policy_class = SACPolicy
    policy_settings: ClassVar[dict[str, Any]] = {
        "features_extractor_class": Standardise,
        "net_arch": [64, 64],
        "optimizer_kwargs": {"fused": True},
    }
    model: SAC

    @classmethod
    def check_actions(cls, space: gym.Space, env_name: str) -> None:
        if not (isinstance(space, gym.spaces.Box) and space.is_bounded()):
            raise InputError(f"SAC needs bounded continuous actions, and those of {env_name} are {space}")

    def _build(self, **common: Any) -> SAC:
        return SAC(
            self.policy_class,
            learning_rate=2e-3,
            buffer_size=self.replay_steps * self.environments,
            replay_buffer_class=UncopiedReplay,
            learning_starts=1000,
            gamma=self._run.discount or 0.98,
            tau=0.02,
            ent_coef="auto_0.1",
            policy_kwargs=self._policy_settings,
            **common,
        )

    def _optimisers(self) -> dict[str, torch.optim.Optimizer]:
        model = self.model
        assert model.ent_coef_optimizer is not None
        return {"actor": model.actor.optimizer, "critic": model.critic.optimizer, "entropy": model.ent_coef_optimizer}

    @property
    def _log_temperature(self) -> Array:
        assert self.model.log_ent_coef is not None
        return self.model.log_ent_coef.detach().numpy()

    def snapshot(self) -> dict[str, Array]:
        return super().snapshot() | {"log_temperature": self._log_temperature}

    def restore(self, state: dict[str, Array]) -> None:
        super().restore(state)
        self._log_temperature[:] = state["log_temperature"]
