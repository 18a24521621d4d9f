"""dm_control's planar walker, with its kinematics in closed form."""

from collections.abc import Sequence
from dataclasses import dataclass

import mujoco
import numpy as np

from intentlab.arrays import Array
from intentlab.bodies.biped.body import Biped
from intentlab.bodies.stage import Stage
from intentlab.bodies.suite_models import model_path
from intentlab.bodies.summary import Feature, Summary
from intentlab.bodies.walker import poses
from intentlab.bodies.walker.costume import dressed
from intentlab.bodies.walker.measures import WalkerMeasures
from intentlab.bodies.walker.tasks import TASKS
from intentlab.states import States

SUBSTEPS = 10
ROOT_HEIGHT = 1.3
HALF_TORSO, THIGH, SHIN, FOOT_OFFSET = 0.3, 0.45, 0.5, 0.06

# An observation opens with these, which don't tell the left leg from the right.
SUMMARY = (
    Feature("pelvis_height", 0, 1.4, "height", 0.1),
    Feature("pitch_cos", -1, 1, "tilt", 0.35),
    Feature("pitch_sin", -1, 1, "tilt", 0.35),
    Feature("forward_speed", -8, 8, "travel", 0.3),
    Feature("upward_speed", -4, 4, "burst", 0.5, weight=0.02),
    Feature("pitch_rate", -10, 10, "burst", 1.5, weight=0.22),
    Feature("lower_ankle", 0, 1.7, "limb", 0.22),
    Feature("higher_ankle", 0, 1.7, "limb", 0.22),
    Feature("lower_knee", 0, 1.2, "limb", 0.14),
    Feature("higher_knee", 0, 1.2, "limb", 0.14),
    Feature("ankle_gap", 0, 1.7, "limb", 0.25),
    Feature("ankles_ahead", -1, 1, "limb", 0.35),
)
ANGULAR_MOMENTUM = Feature("angular_momentum", -32, 32, "burst", 3, weight=0.12)
OBSERVATION_SIZE = len(SUMMARY) + 26
UPRIGHT_LEAN = 0.15  # radians, the deviation among random poses that are the right way up
BALANCE_TRIES = {True: 12, False: 3}  # random poses for each balanced one, if it is upright and if not
TOUCHING = 0.03  # metres above the floor
PLAIN_SHARE = 0.65  # of the other random poses


@dataclass(frozen=True)
class _Skeleton:
    """Points are complex numbers, forward + i·up, with the torso's centre above the origin."""

    torso: Array  # (n,) unit vector from pelvis to head
    links: Array  # (n, 2, 3) the same for each leg's thigh, shin and foot
    pelvis: Array
    head: Array
    knees: Array  # (n, 2)
    ankles: Array  # (n, 2)


def _link_angles(values: Array) -> Array:
    """Pitch of each leg link in the world, (n, 2, 3), from qpos. From qvel, its rate."""
    return values[:, 2, None, None] - np.cumsum(values[:, 3:].reshape(-1, 2, 3), axis=2)


def _skeleton(qpos: Array) -> _Skeleton:
    torso = 1j * np.exp(-1j * qpos[:, 2])
    links = 1j * np.exp(-1j * _link_angles(qpos))
    centre = 1j * (ROOT_HEIGHT + qpos[:, 0])
    pelvis = centre - HALF_TORSO * torso
    knees = pelvis[:, None] - THIGH * links[..., 0]
    return _Skeleton(torso, links, pelvis, centre + HALF_TORSO * torso, knees, knees - SHIN * links[..., 1])


def _undersides(s: _Skeleton) -> Array:
    """The points (n, 8) at which the body can touch the floor."""
    toes, heels = s.ankles - 0.16j * s.links[..., 2], s.ankles + 0.04j * s.links[..., 2]
    return np.hstack([np.column_stack([s.knees, toes, heels]) - 0.05j, np.column_stack([s.pelvis, s.head]) - 0.07j])


def _inertia(model: mujoco.MjModel, centre_of_mass: Array) -> Array:
    """The matrix (7, 7) that couples the turning of the seven links. Places are sums over the links' unit vectors."""
    leg = np.array([[-THIGH / 2, 0, 0], [-THIGH, -SHIN / 2, 0], [-THIGH, -SHIN, -1j * FOOT_OFFSET]])
    centres = np.zeros((7, 7), complex)
    centres[1:, 0], centres[1:4, 1:4], centres[4:, 4:] = -HALF_TORSO, leg, leg
    arms = centres - centre_of_mass
    return arms.T @ (model.body_mass[1:, None] * arms.conj()) + np.diag(model.body_inertia[1:].max(axis=1))


class Walker(Biped):
    name, observation_size, own_tasks = "walker", OBSERVATION_SIZE, TASKS

    def __init__(self) -> None:
        super().__init__(mujoco.MjModel.from_xml_path(model_path("walker")), SUBSTEPS)
        _, _, thigh, shin, foot = self.model.body_mass[:5] / self.model.body_mass.sum()
        # How far the centre of mass moves as each link turns: its own mass, and all that hangs from it.
        self._torso_lever = -2 * HALF_TORSO * (thigh + shin + foot)
        self._leg_levers = np.array(
            [-THIGH * (thigh / 2 + shin + foot), -SHIN * (shin / 2 + foot), -1j * FOOT_OFFSET * foot]
        )
        self._inertia = _inertia(self.model, np.array([self._torso_lever, *self._leg_levers, *self._leg_levers]))

    def start(self, seeds: Sequence[int]) -> tuple[Array, Array]:
        """Standing, with the lean, the joints and every speed perturbed."""
        qpos, qvel = np.zeros((2, len(seeds), self.model.nq))
        for row, seed in enumerate(seeds):
            random = np.random.default_rng(seed)
            qpos[row, 2:] = random.uniform(-0.1, 0.1, 7)
            qvel[row] = random.uniform(-0.1, 0.1, 9)
        qpos[:, [4, 7]] = -np.abs(qpos[:, [4, 7]])
        return self.grounded(qpos), qvel

    def grounded(self, qpos: Array) -> Array:
        """The same poses, raised or lowered until they just clear the floor."""
        lowest = _undersides(_skeleton(qpos)).imag.min(axis=1)
        return np.column_stack([qpos[:, 0] - lowest + 0.005, qpos[:, 1:]])

    def random_poses(self, starts: Array, upright: bool, random: np.random.Generator) -> Array:
        count = len(starts)
        pitch = random.normal(0, UPRIGHT_LEAN, count) if upright else random.uniform(-np.pi, np.pi, count)
        qpos = poses.any_joints(self.model.jnt_range[3:], pitch, random)
        if not upright:
            qpos = np.where(random.random((count, 1)) < PLAIN_SHARE, poses.plain(count, random), qpos)
        return self.grounded(qpos)

    def balanced_poses(self, starts: Array, upright: bool, random: np.random.Generator) -> Array:
        """Of several random poses, each time the one whose centre of mass is nearest to being over its support."""
        tries = BALANCE_TRIES[upright]
        qpos = self.random_poses(np.repeat(starts, tries, axis=0), upright, random)
        if upright:
            qpos[:, [5, 8]] = (qpos[:, [5, 8]] + _link_angles(qpos)[..., 2]).clip(*self.model.jnt_range[5])  # flat feet
        s = _skeleton(qpos := self.grounded(qpos))
        centre = (self._torso_lever * s.torso + (s.links * self._leg_levers).sum(axis=(1, 2))).real
        ahead = np.ma.masked_where((points := _undersides(s)).imag > TOUCHING, points.real - centre[:, None])
        overhang = np.maximum(ahead.min(axis=1), -ahead.max(axis=1)).data.clip(min=-TOUCHING).reshape(-1, tries)
        return qpos[tries * np.arange(len(starts)) + overhang.argmin(axis=1)]

    @property
    def summary(self) -> Summary:
        def inputs(observations: Array) -> Array:
            first, rest = observations[:, : len(SUMMARY)], observations[:, len(SUMMARY) :]
            return np.column_stack([first, self.angular_momentum(observations), rest])

        return Summary((*SUMMARY, ANGULAR_MOMENTUM), inputs)

    def angular_momentum(self, observations: Array) -> Array:
        """About the centre of mass, in kg m²/s. It is positive in a forward somersault."""
        _, joint_rates, links_ahead, links_up = observations[:, len(SUMMARY) : -2].reshape(-1, 4, 6).swapaxes(0, 1)
        pitch_rate, torso = observations[:, 5:6], observations[:, 2:3] + 1j * observations[:, 1:2]
        link_rates = pitch_rate - np.cumsum(joint_rates.reshape(-1, 2, 3), axis=2).reshape(-1, 6)
        axes, rates = np.hstack([torso, links_ahead + 1j * links_up]), np.hstack([pitch_rate, link_rates])
        return (axes.conj() * ((axes * rates) @ self._inertia)).real.sum(axis=1)

    def _velocity(self, s: _Skeleton, qvel: Array) -> Array:
        turning = self._torso_lever * s.torso * qvel[:, 2]
        turning += (s.links * _link_angles(qvel) * self._leg_levers).sum(axis=(1, 2))
        return qvel[:, 1] + 1j * qvel[:, 0] - 1j * turning

    def observations(self, states: States) -> Array:
        qpos, qvel, s = states.qpos, states.qvel, _skeleton(states.qpos)
        velocity, links = self._velocity(s, qvel), s.links.reshape(-1, 6)
        return np.column_stack(
            [
                s.pelvis.imag,
                s.torso.imag,
                s.torso.real,
                velocity.real,
                velocity.imag,
                qvel[:, 2],
                np.sort(s.ankles.imag),
                np.sort(s.knees.imag),
                np.abs(s.ankles[:, 0] - s.ankles[:, 1]),
                (s.ankles.mean(axis=1) - s.pelvis).real,
                qpos[:, 3:],
                qvel[:, 3:],
                links.real,
                links.imag,
                s.ankles.imag,
            ]
        )

    def states_from(self, observations: Array) -> States:
        """An observation holds the whole state, but for the place along the track."""
        pelvis, cos, sin, forward, upward, pitch_rate = observations[:, :6].T
        angles, rates = np.split(observations[:, len(SUMMARY) : len(SUMMARY) + 12], 2, axis=1)
        qpos = np.column_stack([pelvis + HALF_TORSO * cos - ROOT_HEIGHT, 0 * cos, np.arctan2(sin, cos), angles])
        qvel = np.column_stack([0 * cos, 0 * cos, pitch_rate, rates])
        root = forward + 1j * upward - self._velocity(_skeleton(qpos), qvel)
        qvel[:, 0], qvel[:, 1] = root.imag, root.real
        return States(qpos, qvel)

    def measures(self, states: States) -> WalkerMeasures:
        qvel, s = states.qvel, _skeleton(states.qpos)
        velocity, points = self._velocity(s, qvel), np.column_stack([s.head, s.pelvis, s.knees, s.ankles])
        return WalkerMeasures(
            states,
            self,
            pelvis_height=s.pelvis.imag,
            head_height=s.head.imag,
            knee_heights=s.knees.imag,
            ankle_heights=s.ankles.imag,
            ankle_gap=np.abs(s.ankles[:, 0] - s.ankles[:, 1]),
            upright=s.torso.imag,
            velocity=np.column_stack([velocity.real, velocity.imag]),
            spin=qvel[:, 2:3],
            landmarks=np.column_stack([points.real, points.imag]),
            facing=-np.column_stack([s.torso, s.links[..., 0], s.links[..., 1]]).real,
        )

    def portrait(self, qpos: Array) -> Array:
        return qpos * (np.arange(qpos.shape[1]) != 1)

    def stage(self) -> Stage:
        return dressed(mujoco.MjSpec.from_file(model_path("walker")))
