"""The forward-backward losses of Touati and Ollivier (2021), with a critic of the practice reward."""

from dataclasses import dataclass

import torch
from torch import Tensor

from intentlab.agents.walker_training.networks import Networks

TARGET_NOISE = 0.1


@dataclass(frozen=True)
class Batch:
    observation: Tensor  # (n, observation)
    action: Tensor  # (n, 6)
    next_observation: Tensor
    z: Tensor  # (n, z)
    reward: Tensor  # (n,) the practice reward that z embeds


def _cautious(heads: Tensor) -> Tensor:
    return heads.mean(dim=0) - 0.25 * (heads[0] - heads[1]).abs()


def successor_measure(f: Tensor, b: Tensor, next_measure: Tensor, discount: float) -> Tensor:
    """The Bellman residual of M = F·Bᵀ between all states of the batch."""
    residual = f @ b.T - discount * next_measure
    diagonal = residual.diagonal(dim1=1, dim2=2)
    count = b.shape[0]
    off_diagonal = (residual.square().sum() - diagonal.square().sum()) / (count * (count - 1))
    return 0.5 * off_diagonal - (1 - discount) * diagonal.sum() / count


def orthonormality(b: Tensor) -> Tensor:
    return 0.5 * (b.T @ b / len(b) - torch.eye(b.shape[1], device=b.device)).square().sum()


def critic_loss(nets: Networks, target: Networks, batch: Batch, discount: float) -> Tensor:
    z, z_size = batch.z, batch.z.shape[1]
    with torch.no_grad():
        noise = (TARGET_NOISE * torch.randn_like(batch.action)).clamp(-0.3, 0.3)
        next_action = (nets.act(batch.next_observation, z).tanh() + noise).clamp(-1, 1)
        next_f, next_value = target.f(batch.next_observation, next_action, z)
        target_b = target.b(batch.next_observation)
        next_measure = next_f.mean(dim=0) @ target_b.T
        q_goal = (1 - discount) * (target_b * z).sum(dim=1) + discount * _cautious((next_f * z).sum(dim=2))
        value_goal = (1 - discount) * batch.reward + discount * _cautious(next_value)
    f, value = nets.f(batch.observation, batch.action, z)
    b = nets.b(batch.next_observation)
    return (
        successor_measure(f, b, next_measure, discount)
        + 0.2 * orthonormality(b)
        + 0.1 * ((f * z).sum(dim=2) - q_goal).square().mean()
        + 8 * z_size * (value - value_goal).square().mean()
    )


def actor_loss(nets: Networks, batch: Batch, practice_share: float, effort: float) -> Tensor:
    """Maximise F·z and the practice value, each in units of its spread, with small torques."""
    drive = nets.act(batch.observation, batch.z)
    f, value = nets.f(batch.observation, drive.tanh(), batch.z)
    q, value = _cautious((f * batch.z).sum(dim=2)), _cautious(value)
    gain = (1 - practice_share) * q / q.std().detach() + practice_share * value / value.std().detach()
    saturation = (drive.abs() - 2).relu().square()
    return -gain.mean() + effort * (drive.tanh().square() + saturation).mean()
