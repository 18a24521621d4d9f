"""The cheetah's physics and starts, which are dm_control's."""

import copy
from collections.abc import Sequence

import mujoco
import numpy as np

from intentlab.arrays import Array
from intentlab.bodies.cheetah.measures import CheetahMeasures
from intentlab.bodies.cheetah.tasks import STILL, TASKS
from intentlab.bodies.physics import Stepper, silence_warnings
from intentlab.bodies.stage import Stage
from intentlab.bodies.suite_body import SuiteBody
from intentlab.bodies.suite_models import model_path
from intentlab.states import States

SETTLING_STEPS = 200
TRACK = 120  # metres of floor that videos show, each way


class Cheetah(SuiteBody):
    name, own_tasks, episode_steps, holding = "cheetah", TASKS, 1000, (STILL,)

    def __init__(self) -> None:
        silence_warnings()  # of a deprecated attribute in dm_control's file
        super().__init__(mujoco.MjModel.from_xml_path(model_path("cheetah")), substeps=1, place=1)
        self._settle = Stepper(self.model, SETTLING_STEPS)

    def start(self, seeds: Sequence[int]) -> tuple[Array, ...]:
        """Random joint angles, and then two seconds in which it comes to rest."""
        distinct, which = np.unique(seeds, return_inverse=True)
        qpos = np.zeros((len(distinct), self.model.nq))
        qpos[:, 3:] = [np.random.default_rng(seed).uniform(*self.model.jnt_range[3:].T) for seed in distinct]
        settled = self._settle((qpos, np.zeros_like(qpos)), np.zeros((len(qpos), self.action_size)))
        return tuple(part[which] for part in settled)

    def measures(self, states: States) -> CheetahMeasures:
        return CheetahMeasures(states, self)

    def stage(self) -> Stage:
        model = copy.copy(self.model)
        model.geom("ground").pos, model.geom("ground").size = (0, 0, 0), (TRACK, 0.8, 0.5)
        return Stage(model, follows="torso", height=0.55, wide=(3.0, 90, -10), close=(2.5, 90, -10))
