"""The cheetah's tasks. Walking and running each way are the four of the zero-shot benchmark (Touati et al., 2023)."""

from functools import partial

import numpy as np

from intentlab.arrays import Array
from intentlab.bodies.cheetah.measures import CheetahMeasures
from intentlab.tasks.names import Family, Tasks
from intentlab.tasks.task import Task, term
from intentlab.tasks.tolerance import bell, ramp

WALK_SPEED, RUN_SPEED = 2.0, 10.0


def move(m: CheetahMeasures, speed: float) -> Array:
    return np.clip(m.velocity[:, 0] / speed, 0, 1)


def dont_move(m: CheetahMeasures) -> Array:
    return bell(m.velocity, 0, 0, 0.5).mean(axis=1)


def level(m: CheetahMeasures) -> Array:
    return ramp(m.pitch, -0.3, 0.3, 0.8)


def torso_height(m: CheetahMeasures, low: float, high: float) -> Array:
    return ramp(m.torso_height, low, high, 0.15)


def off_the_ground(m: CheetahMeasures) -> Array:
    return ramp(m.foot_heights.min(axis=1), 0.15, np.inf, 0.12)


STILL = term(dont_move, description="no speed, forward or upward")
LEVEL = term(level, description="the back within 17° of level")
AIRBORNE = term(off_the_ground, description="both feet 0.15 m or more above the floor")
_move = partial(term, move, description="at least the given speed; half of it earns half")
_height = partial(term, torso_height, description="the torso within a band of heights")
NAMED = {
    "walk": Task.of(_move(WALK_SPEED), description="walking forward"),
    "run": Task.of(_move(RUN_SPEED), description="running forward as fast as it can"),
    "walk_backward": Task.of(_move(-WALK_SPEED), description="walking backward"),
    "run_backward": Task.of(_move(-RUN_SPEED), description="running backward as fast as it can"),
    "stand": Task.of(STILL, LEVEL, _height(0.55, np.inf), description="standing still"),
    "crouch": Task.of(STILL, LEVEL, _height(0.0, 0.42), description="crouching"),
    "leap": Task.of(LEVEL, AIRBORNE, description="leaping, with both feet off the ground"),
}
TASKS = Tasks(tuple(NAMED), tuple(Family(name, name, partial(NAMED.__getitem__, name)) for name in NAMED))
