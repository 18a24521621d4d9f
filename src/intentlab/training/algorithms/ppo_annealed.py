"""Proximal policy optimisation with a high learning rate that falls to zero."""

from typing import Any

from stable_baselines3 import PPO

from intentlab.training.algorithms.base import is_pendulum
from intentlab.training.algorithms.ppo import Ppo


class AnnealedPpo(Ppo):
    """It looks further ahead than RL Zoo's CartPole settings, whose policies balance but seldom travel.

    It starts on a smoothed surrogate, since a cart would otherwise park on the first ripple of the score.
    """

    smoothed_stages = 2

    @classmethod
    def normalises(cls, env_name: str) -> bool:
        return True

    def _build(self, **common: Any) -> PPO:
        if self._run.env == "Ant":  # with more noise it leaps, and lands on its back
            self._policy_settings["log_std_init"] = -1.0
        return super()._build(**common)

    def _hyperparameters(self) -> dict[str, Any]:
        # A cart's push pays off seconds later, and first moves it the wrong way. A short estimate misses that.
        ahead = {"n_steps": 256, "gae_lambda": 0.99} if is_pendulum(self._run.env) else {"n_steps": 128}
        return ahead | {"gamma": self._run.discount or 0.99, "learning_rate": self._schedule(2e-3, 0)}
