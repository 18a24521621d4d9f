"""The terms of the IIP paper's Table 7 that mean the same on every biped.

Their bounds and margins are HumEnv's. `scale` is a body's size over that of HumEnv's humanoid.
"""

import numpy as np

from intentlab.arrays import Array
from intentlab.bodies.biped.measures import BipedMeasures
from intentlab.tasks.tolerance import bell, ramp


def chest_upright(m: BipedMeasures, at_least: float = 0.9) -> Array:
    return ramp(m.upright, at_least, np.inf, 1.9)


def small_control(m: BipedMeasures) -> Array:
    return (4 + np.maximum(1 - m.ctrl**2, 0).mean(axis=1)) / 5


def stand_tall(m: BipedMeasures, scale: float) -> Array:
    return ramp(m.head_height, 1.4 * scale, np.inf, 1.4 * scale, 0.01) * chest_upright(m)


def stand_low(m: BipedMeasures, scale: float) -> Array:
    return ramp(m.pelvis_height, 0.3 * scale, 0.6 * scale, 0.3 * scale, 0.01) * chest_upright(m)


def sit_tall(m: BipedMeasures, pelvis: float, scale: float) -> Array:
    head = pelvis + 0.58 * scale
    return ramp(m.head_height, head, head + 0.2 * scale, 0.1 * scale, 0.01) * chest_upright(m, 0.85)


def dont_move(m: BipedMeasures, vertically_too: bool) -> Array:
    return bell(m.velocity if vertically_too else m.velocity[:, :-1], 0, 0, 0.5).mean(axis=1)


def move(m: BipedMeasures, speed: float) -> Array:
    actual = np.linalg.norm(m.velocity[:, :-1], axis=1)
    return (5 * bell(actual, 0.9 * speed, 1.1 * speed, speed / 2, 0.5) + 1) / 6


def heading(m: BipedMeasures, direction: Array) -> Array:
    """How well the horizontal velocity lines up with the unit vectors `direction`."""
    horizontal = m.velocity[:, :-1]
    speed = np.linalg.norm(horizontal, axis=1)
    along = (horizontal * direction).sum(axis=1) / (speed + 1e-6)
    return np.where(speed <= 1e-8, 1.0, (along + 1) / 2)


def jumping(m: BipedMeasures, height: float) -> Array:
    return ramp(m.head_height, height, height + 0.1, height, 0.01)


def up_velocity(m: BipedMeasures) -> Array:
    return ramp(m.velocity[:, -1], 5, np.inf, 5)


def height_reward(m: BipedMeasures, height: float, margin: float) -> Array:
    return ramp(m.pelvis_height, height, np.inf, margin, 0.01)


def dont_rotate(m: BipedMeasures) -> Array:
    return ramp(m.spin, -1, 1, 4, 0.1).mean(axis=1)


def high_foot(m: BipedMeasures, side: int, scale: float) -> Array:
    return ramp(m.ankle_heights[:, side], 0.95 * scale, np.inf, 0.475 * scale, 0.01)


def turn(m: BipedMeasures, axis: int, rate: float) -> Array:
    return ramp(np.sign(rate) * m.spin[:, axis], abs(rate), abs(rate) + 5, abs(rate) / 2)


def ground_reward(m: BipedMeasures, scale: float) -> Array:
    heights = np.column_stack([m.pelvis_height, m.head_height, m.knee_heights, m.ankle_heights])
    return ramp(heights, 0, 0.2 * scale, 0.7 * scale).prod(axis=1) * ramp(m.upright, 0, 0.2, 1)


def lying_flat(facing: Array) -> Array:
    """`facing` (n, parts) is 1 for a part that faces the way it should."""
    return ramp(facing, 0.95, np.inf, 1.9).prod(axis=1)


def crawling_posture(facing: Array, spine: Array, head: Array, spin: Array, height: float) -> Array:
    """Parts that face the right way, spine heights (n, parts) and head at their levels, and little spin."""
    level = ramp(spine, height, height + 0.2, 0.1, 0.01).prod(axis=1) * ramp(head, 0.3, 1, 0.1, 0.01)
    steady = ramp(np.abs(spin), 0, 2.5, 2).mean(axis=1)
    return ramp(facing, 0.5, np.inf, 0.5).prod(axis=1) * (1 + level) / 2 * (1 + steady) / 2


def split_rew(m: BipedMeasures, distance: float) -> Array:
    return ramp(m.ankle_gap, distance, np.inf, 0.5)


def pelvis_pos(m: BipedMeasures, at_most: float, scale: float) -> Array:
    return ramp(m.pelvis_height, 0, at_most, 0.5 * scale)


def head_rew(m: BipedMeasures, scale: float) -> Array:
    return ramp(m.head_height, 0.5 * scale, np.inf, 0.3 * scale)


def pelvis_reward(m: BipedMeasures, height: float, scale: float) -> Array:
    return ramp(m.pelvis_height, height, height + 0.15 * scale, 0.7 * scale)


def knee_reward(m: BipedMeasures, on_ground: bool, scale: float) -> Array:
    low, high, margin = (0, 0.1, 0.7) if on_ground else (0.2, 1, 0.1)
    return ramp(m.knee_heights, low * scale, high * scale, margin * scale).prod(axis=1)
