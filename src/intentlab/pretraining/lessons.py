"""What the networks are given: states with their task vectors, and replayed transitions with new rewards."""

from typing import Any

import torch
from torch import Tensor, nn

from intentlab.arrays import Array
from intentlab.pretraining.gpu import Mirror
from intentlab.pretraining.learner import HIGHEST_VALUE, LOWEST_VALUE
from intentlab.pretraining.practice import Practice
from intentlab.pretraining.replay import Replay
from intentlab.pretraining.simulator import Simulator
from intentlab.settings.pretraining import Recipe

RIVALS = 8  # random rewards among which a transition is relabelled with the one that suits it best
NEAR_SHARE = 0.7  # of the relabelled transitions that get that one, and not just any
LEAST_EDIT_WEIGHT, MOST_EDIT_WEIGHT = -0.3, 1.0  # the range of λ
REWARD_LIMITS = LOWEST_VALUE + 0.1, HIGHEST_VALUE - 0.1


class Lessons:
    """It works on the networks' device, from mirrors of the replay and of the practice rewards."""

    def __init__(
        self, simulator: Simulator, practice: Practice, replay: Replay, recipe: Recipe, device: torch.device
    ) -> None:
        self._recipe, self._device, self._replay, self._mirrored = recipe, device, replay, 0
        self._transitions, self._rewards = Mirror(replay, device), Mirror(practice, device)
        self._radial, self._strength = Mirror(simulator.radial, device).twin, simulator.controls.strength
        self._held = torch.zeros((), dtype=torch.int64, device=device)
        others = replay.after.shape[1] - simulator.radial.count  # the inputs that are not summary features
        self.mean, self.deviation = torch.ones(others, device=device), torch.ones(others, device=device)

    def refresh_rewards(self) -> None:
        self._rewards.refresh()

    def refresh_transitions(self) -> None:
        """Mirror those that are new to the replay, which may wrap round its end."""
        capacity, added = len(self._replay.slot), self._replay.added
        first = (oldest := max(self._mirrored, added - capacity)) % capacity
        self._transitions.refresh(slice(first, first + added - oldest))
        self._transitions.refresh(slice(max(first + added - oldest - capacity, 0)))
        self._mirrored = added
        self._held.fill_(len(self._replay))

    def inputs(self, seen: Array | Tensor, z: Array | Tensor) -> Tensor:
        seen, z = (torch.as_tensor(part, dtype=torch.float32, device=self._device) for part in (seen, z))
        positions, others = seen[:, : self._radial.count], seen[:, self._radial.count :]
        return self._radial.network_inputs(positions, (others - self.mean) / self.deviation, z, torch)

    def _below(self, limit: Any, *shape: int) -> Tensor:
        return torch.randint(2**62, shape, device=self._device) % limit

    def draw(self, size: int) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """Inputs, actions, rewards and next inputs of `size` transitions.

        Each keeps its reward, or gets a random or a near one. Some also avoid a second, as edits do.
        """
        recipe, replay, practice = self._recipe, self._transitions.twin, self._rewards.twin
        rows, rivals = self._below(self._held, size), self._below(len(practice.z), RIVALS, size)
        after, action = replay.after[rows], replay.action[rows]
        reached = after[:, : self._radial.count]
        near = rivals.gather(0, practice.reward(reached, rivals).argmax(dim=0, keepdim=True))[0]
        keeps, is_near, edited, share = torch.rand((4, size), device=self._device)
        other = torch.where(is_near < NEAR_SHARE, near, rivals[0])
        wanted = torch.where(keeps < recipe.own_reward_share, replay.slot[rows], other)
        unwanted = torch.where(wanted == near, rivals[1], near)
        weight = LEAST_EDIT_WEIGHT + share * (MOST_EDIT_WEIGHT - LEAST_EDIT_WEIGHT)
        weight *= (edited < recipe.edit_share) & (wanted != unwanted)
        gain, cost = practice.reward(reached, torch.stack([wanted, unwanted]))
        reward = (gain * practice.thrift(self._strength(action), wanted) - weight * cost).clip(*REWARD_LIMITS)
        z = practice.z[wanted] - weight[:, None] * practice.z[unwanted]
        z = z.shape[1] ** 0.5 * nn.functional.normalize(z)
        return self.inputs(replay.before[rows], z), action, reward, self.inputs(after, z)
