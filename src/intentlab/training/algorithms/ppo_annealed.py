"""Proximal policy optimisation with a high learning rate that falls to zero."""

from typing import Any

from intentlab.training.algorithms.ppo import Ppo


class AnnealedPpo(Ppo):
    """It looks further ahead than RL Zoo's CartPole settings, whose policies balance but seldom travel."""

    @classmethod
    def normalises(cls, env_name: str) -> bool:
        return True

    def _hyperparameters(self) -> dict[str, Any]:
        return {"n_steps": 128, "gamma": self._run.discount or 0.99, "learning_rate": self._schedule(2e-3, 0)}
