"""A body together with its tasks: what `load_body` returns."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from intentlab.arrays import Array
from intentlab.bodies.base import Body, States
from intentlab.bodies.humanoid import Humanoid
from intentlab.bodies.walker import Walker
from intentlab.errors import InputError, unknown
from intentlab.tasks.names import BODIES, parse_task, standard_tasks
from intentlab.tasks.task import Task, score

CHUNK = 8192  # states measured at a time


def rewards(body: Body, tasks: Sequence[Task], states: States) -> Array:
    """(states, tasks), from one pass of kinematics."""
    chunks = (states[at : at + CHUNK] for at in range(0, len(states), CHUNK))
    return np.concatenate([score(tasks, body.measure(chunk.qpos, chunk.qvel, chunk.ctrl)) for chunk in chunks])


class Suite:
    """Every method takes arrays of states: qpos (n, nq), qvel (n, nv) and ctrl (n, nu)."""

    def __init__(self, body: Body) -> None:
        self.body, self.name, self.tasks = body, body.name, standard_tasks(body.name)

    def _checked(self, *arrays: ArrayLike) -> list[Array]:
        given, model = [np.asarray(array, dtype=np.float64) for array in arrays], self.body.model
        for name, array, width in zip(("qpos", "qvel", "ctrl"), given, (model.nq, model.nv, model.nu), strict=False):
            if array.shape != (*given[0].shape[:1], width) or not len(array):
                raise InputError(f"{name} must have the shape (states, {width}), not {array.shape}")
        return given

    def task(self, name: str) -> Task:
        return parse_task(self.name, name)

    def start(self, seeds: Sequence[int]) -> tuple[Array, Array]:
        return self.body.start(seeds)

    def observe(self, qpos: ArrayLike, qvel: ArrayLike) -> Array:
        return self.body.observe(*self._checked(qpos, qvel))

    def step(self, qpos: ArrayLike, qvel: ArrayLike, ctrl: ArrayLike) -> tuple[Array, Array]:
        """The state after one control step. It is NaN where the simulation diverged."""
        return self.body.step(*self._checked(qpos, qvel, ctrl))

    def rewards(self, tasks: Sequence[str | Task], qpos: ArrayLike, qvel: ArrayLike, ctrl: ArrayLike) -> Array:
        """(states, tasks)."""
        listed = [tasks] if isinstance(tasks, str) else tasks
        parsed = [task if isinstance(task, Task) else self.task(str(task)) for task in listed]
        return rewards(self.body, parsed, States(*self._checked(qpos, qvel, ctrl)))


def load_body(name: str = "walker", xml: str | Path | None = None, start: str = "Default") -> Suite:
    """`xml` and `start` are the humanoid's: its model file, and `Default`, `Fall` or `DefaultAndFall`."""
    if name not in BODIES:
        raise unknown("body", name, BODIES)
    if name == "walker" and (xml or start != "Default"):
        raise InputError("xml and start are settings of the humanoid; the walker has one model and one start")
    return Suite(Walker() if name == "walker" else Humanoid(xml, start))
