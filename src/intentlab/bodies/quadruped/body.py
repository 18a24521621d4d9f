"""The quadruped's physics, on the open floor of dm_control's walk and run tasks."""

from collections.abc import Sequence

import mujoco
import numpy as np

from intentlab.arrays import Array
from intentlab.bodies.quadruped.measures import QuadrupedMeasures
from intentlab.bodies.quadruped.tasks import TASKS
from intentlab.bodies.stage import Stage
from intentlab.bodies.suite_body import SuiteBody
from intentlab.bodies.suite_models import model_path
from intentlab.states import States

SUBSTEPS = 4
START_NOISE = 0.1  # on every speed
FLOOR = 40  # metres that videos show, each way


def _on_open_floor() -> mujoco.MjModel:
    """The file also holds the ball, walls and hills of its other tasks."""
    spec = mujoco.MjSpec.from_file(model_path("quadruped"))
    scenery = [geom for geom in spec.worldbody.geoms if geom.name != "floor"]
    for part in (*spec.sensors, *scenery, spec.body("ball"), spec.site("target"), spec.hfield("terrain")):
        spec.delete(part)
    spec.geom("floor").size = FLOOR, FLOOR, 0.5
    return spec.compile()


class Quadruped(SuiteBody):
    name, own_tasks = "quadruped", TASKS

    def __init__(self) -> None:
        super().__init__(_on_open_floor(), SUBSTEPS, place=2)

    def start(self, seeds: Sequence[int]) -> tuple[Array, ...]:
        """Standing, with every speed perturbed."""
        qvel = [np.random.default_rng(seed).uniform(-START_NOISE, START_NOISE, self.model.nv) for seed in seeds]
        return np.tile(self.model.qpos0, (len(seeds), 1)), np.array(qvel), np.zeros((len(seeds), self.model.na))

    def measures(self, states: States) -> QuadrupedMeasures:
        return QuadrupedMeasures(states, self)

    def stage(self) -> Stage:
        return Stage(self.model, follows="torso", height=0.3, wide=(3.5, 110, -30), close=(3.0, 110, -30))
