"""Random states (count, 18) at rest on the floor, to start from and to practise holding."""

import numpy as np

from intentlab.arrays import Array
from intentlab.bodies.walker.body import Walker


def _at_rest(body: Walker, qpos: Array, alike: Array) -> Array:
    qpos[alike, 6:] = qpos[alike, 3:6]
    return np.column_stack([body.grounded(qpos), np.zeros_like(qpos)])


def any_pose(body: Walker, count: int, random: np.random.Generator) -> Array:
    qpos, (low, high) = np.zeros((count, 9)), body.model.jnt_range[3:].T
    any_way_up = random.random(count) < 0.5
    qpos[:, 2] = np.where(any_way_up, random.uniform(-np.pi, np.pi, count), random.normal(0, 1.2, count))
    qpos[:, 3:] = low + (high - low) * random.beta(0.6, 0.6, (count, 6))
    qpos[:, [4, 7]] *= random.random((count, 2)) < 0.65
    return _at_rest(body, qpos, random.random(count) < 0.35)


def plain_pose(body: Walker, count: int, random: np.random.Generator) -> Array:
    """Straight lines and simple angles, which a draw over all angles almost never gives."""
    degrees = np.zeros((count, 9))
    degrees[:, 2] = random.choice([-90, -45, 0, 45, 90, 180], count, p=[0.3, 0.1, 0.3, 0.05, 0.2, 0.05])
    degrees[:, [3, 6]] = random.choice([-20, 0, 45, 90, 100], (count, 2), p=[0.1, 0.35, 0.1, 0.35, 0.1])
    degrees[:, [4, 7]] = random.choice([0, -45, -90, -150], (count, 2), p=[0.6, 0.1, 0.2, 0.1])
    return _at_rest(body, np.deg2rad(degrees), random.random(count) < 0.6)
