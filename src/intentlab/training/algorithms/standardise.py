"""The first layer of every policy."""

import gymnasium as gym
import numpy as np
import torch
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor

from intentlab.arrays import Array


class Standardise(BaseFeaturesExtractor):
    """Scales observations by fixed statistics, which are thereby saved with the policy."""

    mean: torch.Tensor
    deviation: torch.Tensor

    def __init__(self, observation_space: gym.spaces.Box) -> None:
        super().__init__(observation_space, observation_space.shape[0])
        self.register_buffer("mean", torch.zeros(self.features_dim))
        self.register_buffer("deviation", torch.ones(self.features_dim))
        self._views = self.mean.numpy(), self.deviation.numpy()

    def forward(self, observations: torch.Tensor) -> torch.Tensor:
        return (observations - self.mean) / self.deviation

    def columns(self, observations: Array) -> Array:
        """Do the same in NumPy to one observation or a batch, and return a column for each."""
        mean, deviation = self._views
        return ((np.asarray(observations, np.float32).reshape(-1, len(mean)) - mean) / deviation).T
