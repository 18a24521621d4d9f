"""Random poses of the walker, for pretraining to start from and to practise holding. None is on the floor yet."""

import numpy as np

from intentlab.arrays import Array


def _some_symmetric(qpos: Array, share: float, random: np.random.Generator) -> Array:
    alike = random.random(len(qpos)) < share
    qpos[alike, 6:] = qpos[alike, 3:6]
    return qpos


def any_joints(limits: Array, pitch: Array, random: np.random.Generator) -> Array:
    """Poses with those pitches, whose joints lie anywhere within their `limits` (6, 2), and often at one end."""
    qpos, (low, high) = np.zeros((len(pitch), 9)), limits.T
    qpos[:, 2], qpos[:, 3:] = pitch, low + (high - low) * random.beta(0.6, 0.6, (len(pitch), 6))
    qpos[:, [4, 7]] *= random.random((len(pitch), 2)) < 0.7
    return _some_symmetric(qpos, 0.35, random)


def plain(count: int, random: np.random.Generator) -> Array:
    """Straight lines and simple angles, which a draw over all angles almost never gives."""
    degrees = np.zeros((count, 9))
    degrees[:, 2] = random.choice([-90, -45, 0, 45, 90, 180], count, p=[0.2, 0.05, 0.25, 0.1, 0.15, 0.25])
    degrees[:, [3, 6]] = random.choice([-20, 0, 45, 90, 100], (count, 2), p=[0.15, 0.35, 0.1, 0.25, 0.15])
    degrees[:, [4, 7]] = random.choice([0, -45, -90, -150], (count, 2), p=[0.6, 0.1, 0.2, 0.1])
    return _some_symmetric(np.deg2rad(degrees), 0.55, random)
