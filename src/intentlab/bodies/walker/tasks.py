"""The walker's tasks."""

from functools import partial

import numpy as np

from intentlab.arrays import Array
from intentlab.bodies.biped import families as f
from intentlab.bodies.biped import terms as t
from intentlab.bodies.biped import vocabulary as v
from intentlab.bodies.walker.measures import WalkerMeasures
from intentlab.bodies.walker.vocabulary import VOCABULARY
from intentlab.errors import InputError
from intentlab.tasks.names import NUMBER, SIGNED, Family, Tasks
from intentlab.tasks.task import Task, Term, term
from intentlab.tasks.tolerance import ramp

SCALE = 1.0 / 0.94  # standing pelvis heights: the walker's over the humanoid's
HEADSTAND_PELVIS = 0.6  # the walker has no arms to stand on, so this is its torso's length
LOWEST_SPLIT = 0.34  # the pelvis is this high in the lowest split, since the hips open only 120°

STANDARD = (
    "move-ego-0-0",
    "move-ego-low-0-0",
    "headstand",
    "move-ego-0-0.5",
    "move-ego-0-1",
    "move-ego-0-2",
    "move-ego-0-3",
    "move-ego-0-4",
    "move-ego-180-0.5",
    "move-ego-180-1",
    "move-ego-180-2",
    "move-ego-180-4",
    "move-ego-low-0-0.5",
    "move-ego-low-0-1",
    "move-ego-low-0-2",
    "move-ego-low-180-0.5",
    "move-ego-low-180-1",
    "move-ego-low-180-2",
    "jump-2",
    "rotate-x--5-0.8",
    "rotate-x-5-0.8",
    "crouch-0",
    "crouch-0.3",
    "crouch-0.5",
    "sitonground",
    "lieonground-up",
    "lieonground-down",
    "split-0.5",
    "split-1",
    "split-1.5",
    "crawl-0.4-0-u",
    "crawl-0.4-1-u",
    "crawl-0.4-0-d",
    "crawl-0.4-1-d",
    "kneel",
    "bow",
    "raiseleg-0.6",
    "raiseleg-0.9",
    "legsup",
)


def angle_reward(m: WalkerMeasures, sign: float) -> Array:
    return t.heading(m, np.array([sign]))


def headstand(m: WalkerMeasures) -> Array:
    return ramp(m.upright, -1, -0.9, 0.9)


def orient_reward(m: WalkerMeasures, sign: float) -> Array:
    return t.lying_flat(sign * m.facing)


def alignment_reward(m: WalkerMeasures, height: float, sign: float) -> Array:
    spine = np.column_stack([m.pelvis_height, (m.pelvis_height + m.head_height) / 2])
    return t.crawling_posture(sign * m.facing, spine, m.head_height, m.spin, height)


def bent_forward(m: WalkerMeasures) -> Array:
    return ramp(-m.facing[:, 0], 0.9, np.inf, 0.9)


def raised_foot(m: WalkerMeasures, height: float) -> Array:
    return ramp(m.ankle_heights.max(axis=1), height, np.inf, height, 0.01)


def on_back(m: WalkerMeasures) -> Array:
    return t.lying_flat(m.facing[:, :1]) * t.pelvis_pos(m, 0.2 * SCALE, SCALE)


def _locomotion(low: str | None, angle: str, speed: str) -> Task:
    if float(angle) % 180:
        raise InputError(f"the walker moves in a plane, so its angle is 0 or 180, not {angle}")
    sign = -1.0 if float(angle) % 360 else 1.0
    return f.locomotion(low is not None, float(speed), term(angle_reward, sign), SCALE)


def _crawl(height: str, speed: str, side: str) -> Task:
    """Head first, as the humanoid crawls: forward when facing down, backward when facing up."""
    sign = 1.0 if side == "u" else -1.0
    return Task.of(term(alignment_reward, float(height), sign)) * f.travel(float(speed), term(angle_reward, -sign))


def _held(*posture: Term) -> Task:
    return Task.of(f.SMALL_CONTROL, f.KEEP_STILL, *posture)


FAMILIES = [
    Family("move-ego-[low-]ANGLE-SPEED", rf"move-ego-(low-)?{SIGNED}-{SIGNED}", _locomotion, v.describe_locomotion),
    Family(
        "headstand", "headstand", lambda: f.headstand(HEADSTAND_PELVIS, term(headstand), SCALE), "doing a headstand"
    ),
    Family(
        "rotate-x-RATE-HEIGHT",
        rf"rotate-x-{SIGNED}-{NUMBER}",
        lambda rate, height: f.rotation(0, float(rate), float(height)),
        partial(v.describe_rotation, "x"),
    ),
    Family(
        "lieonground-up|down",
        "lieonground-(up|down)",
        lambda side: f.lie(term(orient_reward, 1.0 if side == "up" else -1.0), SCALE),
        v.describe_lying,
    ),
    Family("crawl-HEIGHT-SPEED-u|d", rf"crawl-{NUMBER}-{NUMBER}-([ud])", _crawl, v.describe_crawl),
    *f.shared(SCALE, LOWEST_SPLIT),
    # Postures beyond the paper's grammar, in place of the arm poses that this body cannot take.
    Family("kneel", "kneel", lambda: f.sit(0.4, True, SCALE), "kneeling upright"),
    Family("bow", "bow", lambda: _held(term(bent_forward), term(t.height_reward, 0.85, 0.425)), "bowing from the hips"),
    Family(
        "raiseleg-HEIGHT",
        rf"raiseleg-{NUMBER}",
        lambda height: _held(Term("stand_reward", t.stand_tall, (SCALE,)), term(raised_foot, float(height))),
        "standing with one foot {} m off the floor",
    ),
    Family(
        "legsup",
        "legsup",
        lambda: _held(
            term(on_back), Term("high_left_foot", t.high_foot, (0, 0.8)), Term("high_right_foot", t.high_foot, (1, 0.8))
        ),
        "lying on the back with both legs up",
    ),
]

TASKS = Tasks(STANDARD, tuple(FAMILIES), own_vocabulary=VOCABULARY)
