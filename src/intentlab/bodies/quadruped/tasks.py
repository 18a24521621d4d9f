"""The quadruped's tasks."""

import numpy as np

from intentlab.arrays import Array
from intentlab.bodies.quadruped.measures import QuadrupedMeasures
from intentlab.tasks.names import NUMBER, SIGNED, Family, Tasks
from intentlab.tasks.task import Task, term
from intentlab.tasks.tolerance import bell

WAYS = {0: "forward", 90: "sideways to the left", 180: "backward", 270: "sideways to the right"}


def upright(m: QuadrupedMeasures) -> Array:
    return (1 + m.upright.clip(-1, 1)) / 2


def move(m: QuadrupedMeasures, forward: float, leftward: float) -> Array:
    speed, error = np.hypot(forward, leftward), np.linalg.norm(m.velocity[:, :2] - (forward, leftward), axis=1)
    return bell(error, 0, 0.2 * speed, max(0.8 * speed, 0.5))


def turn(m: QuadrupedMeasures, rate: float) -> Array:
    return bell(np.abs(m.turning - rate), 0, 0.2 * abs(rate), max(0.8 * abs(rate), 1.5))


def _task(angle: float, speed: float, rate: float) -> Task:
    velocity = speed * np.cos(np.radians(angle)), speed * np.sin(np.radians(angle))
    return Task.of(
        term(upright, description="the torso the right way up"),
        term(move, *map(float, velocity), description="the torso's velocity within a fifth of the given one"),
        term(turn, rate, description="the rate of turning within a fifth of the given one"),
    )


def _describe_move(angle: str, speed: str) -> str:
    way = WAYS.get(float(angle) % 360, f"at {angle}° to the left of ahead")  # type: ignore[call-overload]
    return f"walking {way} at {speed} m/s" if float(speed) else "standing still"


def _describe_turn(rate: str) -> str:
    return f"turning on the spot to the {'left' if float(rate) > 0 else 'right'} at {rate.lstrip('-')} rad/s"


TASKS = Tasks(
    (
        "move-ego-0-0",
        *(f"move-ego-{angle}-{speed}" for speed in (1, 2) for angle in (0, 180, 90, -90)),
        "turn-2",
        "turn--2",
    ),
    (
        Family(
            "move-ego-ANGLE-SPEED",
            rf"move-ego-{SIGNED}-{NUMBER}",
            lambda angle, speed: _task(float(angle), float(speed), 0.0),
            _describe_move,
        ),
        Family("turn-RATE", rf"turn-{SIGNED}", lambda rate: _task(0.0, 0.0, float(rate)), _describe_turn),
    ),
)
