"""Stable-Baselines3's buffers, without a second copy of each batch. Indexing has already made one."""

import torch
from stable_baselines3.common.buffers import BaseBuffer, ReplayBuffer, RolloutBuffer

from intentlab.arrays import Array


class _Uncopied(BaseBuffer):
    def to_torch(self, array: Array, copy: bool = True) -> torch.Tensor:
        return torch.from_numpy(array)


class UncopiedRollouts(_Uncopied, RolloutBuffer):
    pass


class UncopiedReplay(_Uncopied, ReplayBuffer):
    pass
