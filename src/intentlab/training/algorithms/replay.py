"""What the off-policy algorithms share: a replay buffer that can be saved and relabelled."""

import numpy as np
from stable_baselines3.common.buffers import ReplayBuffer
from stable_baselines3.common.off_policy_algorithm import OffPolicyAlgorithm

from intentlab.arrays import Array
from intentlab.training.algorithms.base import RlAlgorithm

REPLAY_FIELDS = ("observations", "next_observations", "actions", "rewards", "dones", "timeouts")


class ReplayingAlgorithm(RlAlgorithm):
    environments, max_inputs, replay_steps = 4, 2048, 25_000
    model: OffPolicyAlgorithm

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
