"""Practice rewards: random bumps over the summary features of a state."""

import numpy as np
import torch
from torch import Tensor

from intentlab.arrays import Array
from intentlab.bodies.walker.body import SUMMARY

HEIGHT, COS, SIN, FORWARD, UPWARD, PITCH_RATE = range(6)
LIMBS = slice(6, len(SUMMARY))
CELLS = np.array([0.2, 0.7, 0.7, 1.0, 3.0, 10.0, 0.4, 0.4, 0.4, 0.3, 0.6, 1.0])
WIDTHS = np.array([0.14, 0.35, 0.35, 0.4, 0.8, 3.0, 0.25, 0.25, 0.16, 0.16, 0.3, 0.4])


def bump(summary: Tensor, centre: Tensor, sharpness: Tensor) -> Tensor:
    """Row by row, (n,). The tail is heavy, so that a far state still learns which way to go."""
    return 1 / (1 + (sharpness * (summary - centre) ** 2).sum(dim=-1))


def all_bumps(summary: Tensor, centre: Tensor, sharpness: Tensor) -> Tensor:
    """Every bump on every state: (bumps, states)."""
    offset = 1 + (sharpness * centre**2).sum(dim=1, keepdim=True)
    weights = torch.cat([sharpness, -2 * sharpness * centre], dim=1)
    return 1 / torch.addmm(offset, weights, torch.cat([summary**2, summary], dim=1).T)


def varied(summary: Array, count: int, random: np.random.Generator) -> Array:
    """Rows of `summary`, drawn without replacement so that a state of a crowded kind is less likely."""
    cells = np.round(summary / CELLS).astype(np.int64) @ 31 ** np.arange(len(CELLS))
    _, cell, crowd = np.unique(cells, return_inverse=True, return_counts=True)
    return np.argsort(random.exponential(size=len(cells)) * crowd[cell] ** 0.7)[:count]


def for_inference(summary: Array, count: int, random: np.random.Generator) -> Array:
    """Varied rows, and two in five at rest. Those are crowded, but they are what makes a posture's vector exact."""
    motion = np.linalg.norm(summary[:, [FORWARD, UPWARD]], axis=1) / 0.15 + np.abs(summary[:, PITCH_RATE]) / 0.5
    resting = random.permutation(np.flatnonzero(motion < 1))[: 2 * count // 5]
    return np.union1d(resting, varied(summary, count - len(resting), random))


def draw(summary: Array, held: Array, random: np.random.Generator) -> tuple[Array, Array, Array]:
    """A bump near each of the states `summary`: its centre and sharpness, and whether it keeps that posture.

    Those that are `held` always do.
    """
    centre, count = summary.astype(np.float64), len(summary)
    kind = random.random(count) * ~held
    still, moving, free = kind < 0.5, (kind >= 0.5) & (kind < 0.93), kind >= 0.93

    used = np.ones_like(centre)
    used[:, LIMBS] = random.random((count, 6)) < random.random((count, 1)) * np.where(still, 1.5, 0.3)[:, None]
    used[free] = random.random((free.sum(), len(SUMMARY))) < 0.3
    used[moving, UPWARD] = used[moving, PITCH_RATE] = 0
    used[free, random.integers(UPWARD, PITCH_RATE + 1, free.sum())] = 1

    upright = (random.random(count) < np.where(moving, 0.85, 0.2)) & ~held
    tall = upright & (random.random(count) < 0.55)
    lean = random.normal(0, 0.12, count)
    centre[upright, COS], centre[upright, SIN] = np.cos(lean[upright]), np.sin(lean[upright])
    centre[upright, HEIGHT] = random.uniform(0.05, 0.9, upright.sum())
    centre[upright & moving, HEIGHT] = random.uniform(0.4, 0.9, (upright & moving).sum())
    centre[tall, HEIGHT] = random.uniform(0.9, 1.03, tall.sum())
    used[upright, LIMBS] *= random.random((upright.sum(), 6)) < 0.35

    speed = np.where(upright, 1.0, 0.5) * random.gamma(2.5, 0.65, count).clip(0, 5)
    centre[still, FORWARD : PITCH_RATE + 1] = 0
    centre[moving, FORWARD] = (random.choice([-1, 1], count) * speed)[moving]
    centre[free, UPWARD] = random.uniform(-1, 4, free.sum())
    centre[free, PITCH_RATE] = random.uniform(-9, 9, free.sum())

    widths = WIDTHS * np.exp(random.normal(0, 0.3, centre.shape))
    widths[:, FORWARD] = 0.6 * widths[:, FORWARD] + 0.3 * np.abs(centre[:, FORWARD])
    widths[moving, :FORWARD] *= 1.3
    widths[free] *= 1.6
    return centre.astype(np.float32), (used / widths**2).astype(np.float32), still & ~upright
