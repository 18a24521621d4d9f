"""The humanoid's tasks: every name that HumEnv accepts."""

from itertools import product

import numpy as np

from intentlab.arrays import Array
from intentlab.bodies.biped import families as f
from intentlab.bodies.biped import terms as t
from intentlab.bodies.biped import vocabulary as v
from intentlab.bodies.humanoid.measures import HumanoidMeasures, parts
from intentlab.bodies.humanoid.vocabulary import VOCABULARY
from intentlab.tasks.names import NUMBER, SIGNED, Family, Tasks
from intentlab.tasks.task import Task, Term, term
from intentlab.tasks.tolerance import ramp

_ARM_POSES = [f"{left}-{right}" for left, right in product("lmh", repeat=2)]
_ANGLES = (0, -90, 90, 180)
STANDARD = (
    "move-ego-0-0",
    "move-ego-low-0-0",
    "headstand",
    *(f"move-ego-{angle}-{speed}" for angle, speed in product(_ANGLES, (2, 4))),
    *(f"move-ego-low-{angle}-2" for angle in _ANGLES),
    "jump-2",
    *(f"rotate-{axis}-{rate}-0.8" for axis, rate in product("xyz", (-5, 5))),
    *(f"raisearms-{pose}" for pose in _ARM_POSES),
    "crouch-0",
    "sitonground",
    "lieonground-up",
    "lieonground-down",
    "split-0.5",
    "split-1",
    *(f"crawl-{height}-{speed}-{side}" for side, height, speed in product("ud", (0.4, 0.5), (0, 2))),
)

HAND_HEIGHTS = {"l": (0, 0.8, 0.2), "m": (1.4, 1.6, 0.1), "h": (1.8, np.inf, 0.2), "x": (0, np.inf, 1)}
# Moving counts for less against the arms in these poses, whichever hand takes which.
LOCOMOTION_WEIGHTS = {"lm": 0.9, "hl": 0.6, "mm": 0.9, "hm": 0.9, "mx": 0.9, "hh": 0.7}
HEAD, CHEST = parts("Head", "Chest")
TRUNK = parts("Spine", "Torso", "Chest", "Pelvis")
SHINS_AND_FEET = parts("L_Knee", "R_Knee", "L_Ankle", "R_Ankle")


def angle_reward(m: HumanoidMeasures, degrees: float) -> Array:
    angle = m.yaw[:, CHEST] + np.deg2rad(degrees - 90)
    return t.heading(m, np.column_stack([np.cos(angle), np.sin(angle)]))


def headstand(m: HumanoidMeasures) -> Array:
    return ramp(m.upward[:, 0, 1], -1, -0.9, 0.9)


def high_head(m: HumanoidMeasures) -> Array:
    return ramp(m.head_height, 0.3, np.inf, 0.1, 0.01)


def aligned(m: HumanoidMeasures, axis: int) -> Array:
    low, high = (0.9, np.inf) if axis == 1 else (-0.1, 0.1)
    return ramp(m.upward[:, 0, axis], low, high, 0.9)


def arm(m: HumanoidMeasures, hand: str, level: str) -> Array:
    return (4 * ramp(m.heights[:, parts(hand)[0]], *HAND_HEIGHTS[level]) + 1) / 5


def orient_reward(m: HumanoidMeasures, sign: float) -> Array:
    return t.lying_flat(sign * m.upward[:, parts("Head", "Torso", "Chest", "Pelvis") + SHINS_AND_FEET, 2])


def alignment_reward(m: HumanoidMeasures, height: float, sign: float) -> Array:
    facing = sign * m.upward[:, [*TRUNK, HEAD, *parts("L_Hip", "R_Hip"), *SHINS_AND_FEET], 2]
    straight = ramp(m.yaw[:, TRUNK] - m.yaw[:, [CHEST]], -0.1, 0.1, 0.5).prod(axis=1)
    return t.crawling_posture(facing, m.heights[:, TRUNK], m.head_height, m.spin, height) * (1 + straight) / 2


def zero(m: HumanoidMeasures) -> Array:
    return np.zeros_like(m.upright)


def _locomotion(low: str | None, angle: str, speed: str) -> Task:
    return f.locomotion(low is not None, float(speed), term(angle_reward, float(angle)), 1.0)


def _arms(left: str, right: str) -> Task:
    hands = Term("left_arm", arm, ("L_Hand", left)), Term("right_arm", arm, ("R_Hand", right))
    return Task.of(f.SMALL_CONTROL, Term("stand_reward", t.stand_tall, (1.0,)), f.KEEP_STILL, *hands)


def _move_and_arms(angle: str, speed: str, left: str, right: str) -> Task:
    weight = LOCOMOTION_WEIGHTS.get("".join(sorted(left + right)), 1.0)
    return Task.blend((1.0, _arms(left, right)), (weight, _locomotion(None, angle, speed)))


def _rotation(axis: str, rate: str, height: str) -> Task:
    return f.rotation("xyz".index(axis), float(rate), float(height)) * Task.of(term(aligned, "xyz".index(axis)))


def _crawl(height: str, speed: str, side: str) -> Task:
    posture = Task.of(term(alignment_reward, float(height), 1.0 if side == "u" else -1.0))
    return posture * f.travel(float(speed), term(angle_reward, 0.0))


def _describe_arms(left: str, right: str) -> str:
    levels = {"l": "low", "m": "at shoulder height", "h": "overhead", "x": "anywhere"}
    return f"with the left hand {levels[left]} and the right {levels[right]}"


FAMILIES = [
    Family("move-ego-[low-]ANGLE-SPEED", rf"move-ego-(low-)?{SIGNED}-{SIGNED}", _locomotion, v.describe_locomotion),
    Family(
        "headstand",
        "headstand",
        lambda: f.headstand(0.95, term(headstand), 1.0) * Task.of(term(high_head)),
        "doing a headstand",
    ),
    Family("rotate-x|y|z-RATE-HEIGHT", rf"rotate-([xyz])-{SIGNED}-{NUMBER}", _rotation, v.describe_rotation),
    Family(
        "raisearms-LEFT-RIGHT (each l|m|h|x)",
        "raisearms-([lmhx])-([lmhx])",
        _arms,
        lambda *hands: f"standing {_describe_arms(*hands)}",
    ),
    Family(
        "move-ego-ANGLE-SPEED-raisearms-LEFT-RIGHT",
        rf"move-ego-{SIGNED}-{SIGNED}-raisearms-([lmhx])-([lmhx])",
        _move_and_arms,
        lambda angle, speed, *hands: f"{v.describe_locomotion(None, angle, speed)} {_describe_arms(*hands)}",
    ),
    Family(
        "lieonground-up|down",
        "lieonground-(up|down)",
        lambda side: f.lie(term(orient_reward, 1.0 if side == "up" else -1.0), 1.0),
        v.describe_lying,
    ),
    Family("crawl-HEIGHT-SPEED-u|d", rf"crawl-{NUMBER}-{NUMBER}-([ud])", _crawl, v.describe_crawl),
    *f.shared(1.0, 0.2),
    Family("zero", "(?i:none|zero|rewardfree)", lambda: Task.of(term(zero)), "no reward at all"),
]

TASKS = Tasks(STANDARD, tuple(FAMILIES), own_vocabulary=VOCABULARY)
