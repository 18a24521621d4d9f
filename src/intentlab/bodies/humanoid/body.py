"""HumEnv's humanoid: its model file, with our own observation, starts and stepping."""

from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import get_args

import mujoco
import numpy as np

from intentlab.arrays import Array
from intentlab.bodies.biped.body import Biped
from intentlab.bodies.humanoid.measures import PARTS, HumanoidMeasures, parts
from intentlab.bodies.humanoid.physics import Stepper323
from intentlab.bodies.humanoid.tasks import TASKS
from intentlab.bodies.stage import Stage
from intentlab.errors import InputError, unknown
from intentlab.settings.editing import Start
from intentlab.states import States

TIMESTEP, SUBSTEPS = 1 / 450, 15
FALL_CHANCE = 0.3
JOINT_NOISE, SPEED_NOISE = 0.03, 0.1  # of the start `Perturbed`, in radians and in metres or radians a second
CLEARANCE = 0.01  # by which that start is raised, so that no toe begins in the floor
OBSERVATION_SIZE = 358


def installed_xml() -> Path:
    package = find_spec("humenv")
    if package and package.origin and (path := Path(package.origin).parent / "assets" / "robot.xml").is_file():
        return path
    raise InputError(
        "the humanoid needs HumEnv's robot.xml. Install Meta Motivo as https://github.com/facebookresearch/metamotivo "
        "says (not PyPI's 'humenv', which is unrelated), or give the file's path as xml."
    )


def _unturned(vectors: Array, heading: Array) -> Array:
    """(n, m, 3) as seen by someone who faces along `heading` (n,)."""
    cos, sin = np.cos(heading)[:, None], np.sin(heading)[:, None]
    x, y, z = np.moveaxis(vectors, 2, 0)
    return np.stack([cos * x + sin * y, cos * y - sin * x, z], axis=2)


def _side_yaw(rotations: Array) -> Array:
    return np.arctan2(rotations[..., 1, 0], rotations[..., 0, 0])


class Humanoid(Biped):
    name, observation_size, own_tasks = "humanoid", OBSERVATION_SIZE, TASKS

    def __init__(self, xml: str | Path | None = None, start: Start = "Perturbed") -> None:
        if start not in get_args(Start):
            raise unknown("start", start, get_args(Start))
        self.xml, self._start = Path(xml or installed_xml()), start
        try:
            model = mujoco.MjModel.from_xml_path(str(self.xml))
        except ValueError as error:
            raise InputError(f"cannot load the humanoid from {self.xml}: {error}") from error
        names = tuple(model.body(i).name for i in range(1, model.nbody))
        if names != PARTS or (model.nq, model.nu) != (76, 69):
            raise InputError(f"{self.xml} is not HumEnv's humanoid: it must have its 24 parts and 69 motors")
        model.opt.timestep = TIMESTEP
        super().__init__(model, SUBSTEPS, Stepper323)
        self._data = mujoco.MjData(model)

    def _fallen(self, random: np.random.Generator) -> tuple[Array, Array]:
        """Dropped from 1 m in a random orientation, then up to four random actions, drawn in HumEnv's order."""
        qpos, qvel = np.zeros((1, self.model.nq)), np.zeros((1, self.model.nv))
        qpos[0, 2:7] = 1, *random.random(4)
        for _ in range(random.integers(0, 5, 1)[0]):
            qpos, qvel = self.step(qpos, qvel, random.random((1, self.model.nu)) - 0.5)
        return qpos[0], qvel[0]

    def start(self, seeds: Sequence[int]) -> tuple[Array, Array]:
        """`Default` is HumEnv's one T-pose. `Perturbed` adds seeded noise to its joints and speeds."""
        qpos, qvel = np.zeros((len(seeds), self.model.nq)), np.zeros((len(seeds), self.model.nv))
        qpos[:, 2:5] = 0.94, np.cos(np.pi / 4), np.sin(np.pi / 4)
        for row, seed in enumerate(seeds):
            random = np.random.default_rng(seed)
            if self._start == "Perturbed":
                noise = random.uniform(-JOINT_NOISE, JOINT_NOISE, self.model.nu)
                qpos[row, 2] += CLEARANCE
                qpos[row, 7:] = noise.clip(*self.model.jnt_range[1:].T)
                qvel[row] = random.uniform(-SPEED_NOISE, SPEED_NOISE, self.model.nv)
            elif self._start == "Fall" or (self._start == "DefaultAndFall" and random.random() < FALL_CHANCE):
                qpos[row], qvel[row] = self._fallen(random)
        return qpos, qvel

    def _kinematics(self, qpos: Array, qvel: Array) -> tuple[Array, Array, Array, Array, Array]:
        """Each part's position, rotation, velocity and angular velocity, and the upper body's velocity."""
        model, data, count = self.model, self._data, len(qpos)
        sources = (
            data.xpos[1:],
            data.xmat[1:],
            data.cvel[1:],
            data.subtree_com[1],
            data.subtree_linvel[1 + PARTS.index("Chest")],
        )
        positions, rotations, spatial, centre, chest = outputs = [np.empty((count, *s.shape)) for s in sources]
        position_slot, velocity_slot = data.qpos, data.qvel
        for row in range(count):
            position_slot[:], velocity_slot[:] = qpos[row], qvel[row]
            mujoco.mj_kinematics(model, data)
            mujoco.mj_comPos(model, data)
            mujoco.mj_comVel(model, data)
            mujoco.mj_subtreeVel(model, data)
            for output, source in zip(outputs, sources, strict=True):
                output[row] = source
        angular = spatial[..., :3]
        linear = spatial[..., 3:] + np.cross(angular, positions - centre[:, None])
        return positions, rotations.reshape(count, -1, 3, 3), linear, angular, chest

    def observations(self, states: States) -> Array:
        """The pelvis's height, then each part's place, two axes and velocities, turned by the pelvis's heading."""
        qpos, qvel = states.qpos, states.qvel
        positions, rotations, linear, angular, _ = self._kinematics(qpos, qvel)
        axes = rotations[..., [0, 2]].swapaxes(2, 3).reshape(len(qpos), -1, 3)
        vectors = np.concatenate([positions[:, 1:] - positions[:, :1], axes, linear, angular], axis=1)
        heading = np.arctan2(rotations[:, 0, 1, 2], rotations[:, 0, 0, 2])
        return np.column_stack([positions[:, 0, 2], _unturned(vectors, heading).reshape(len(qpos), -1)])

    def states_from(self, observations: Array) -> States:
        raise InputError("the humanoid's rewards need more than observations; give make_agent states=(qpos, qvel)")

    def measures(self, states: States) -> HumanoidMeasures:
        qpos, qvel = states.qpos, states.qvel
        positions, rotations, _, angular, chest_velocity = self._kinematics(qpos, qvel)
        heights, ankles, yaw = positions[..., 2], parts("L_Ankle", "R_Ankle"), _side_yaw(rotations)
        landmarks = positions[:, parts("Pelvis", "Head", "L_Knee", "R_Knee", "L_Hand", "R_Hand") + ankles]
        return HumanoidMeasures(
            states,
            self,
            pelvis_height=heights[:, 0],
            head_height=heights[:, PARTS.index("Head")],
            knee_heights=heights[:, parts("L_Knee", "R_Knee")],
            ankle_heights=heights[:, ankles],
            ankle_gap=np.linalg.norm(positions[:, ankles[0]] - positions[:, ankles[1]], axis=1),
            upright=rotations[:, PARTS.index("Chest"), 2, 1],
            velocity=chest_velocity,
            spin=np.einsum("nij,ni->nj", rotations[:, 0], angular[:, 0]),
            landmarks=_unturned(landmarks - positions[:, :1] * (1, 1, 0), yaw[:, 0]).reshape(len(qpos), -1),
            heights=heights,
            upward=rotations[..., 2, :],
            yaw=yaw,
        )

    def portrait(self, qpos: Array) -> Array:
        turned = np.array(qpos, dtype=np.float64)
        turned[:, :2] = 0
        for row, yaw in zip(turned, _side_yaw(self._kinematics(qpos, qpos[:, 1:] * 0)[1][:, 0]), strict=True):
            mujoco.mju_mulQuat(row[3:7], np.array([np.cos(yaw / 2), 0, 0, -np.sin(yaw / 2)]), row[3:7].copy())
        return turned

    def stage(self) -> Stage:
        return Stage(self.model, follows="Pelvis", height=0.9, wide=(3.3, 45, -10), close=(2.7, 50, -25))
