"""What can be told of any MuJoCo body from its joints alone: its summary features, and poses to start from."""

from collections.abc import Iterator

import mujoco
import numpy as np

from intentlab.arrays import Array
from intentlab.bodies.summary import Feature
from intentlab.states import States

FREE, BALL, SLIDE, HINGE = range(4)  # MuJoCo's types of joint
GRAVITY, TOP_FROUDE = 9.81, 3.0  # no legged body outruns about 3·√(g·height)
TOP_SPIN, TOP_TURN = 10.0, 5.0  # rad/s, of a tumble and of a turn on the spot
CLEARANCE = 0.005  # metres above the floor
Column = tuple[Feature | None, Array]  # a policy's input, and the summary feature that it is, if any


def _rotate(quaternion: Array, vector: Array) -> Array:
    twice = 2 * np.cross(quaternion[:, 1:], vector)
    return vector + quaternion[:, :1] * twice + np.cross(quaternion[:, 1:], twice)


class Joints:
    """A root joint has no limits, and joins a part to the world. Its place and heading on the floor are left out."""

    def __init__(self, model: mujoco.MjModel) -> None:
        self._model, self._data = model, mujoco.MjData(model)
        mujoco.mj_kinematics(model, self._data)
        self._limited = model.jnt_limited.astype(bool) & (model.jnt_type >= SLIDE)
        self._roots = ~model.jnt_limited.astype(bool) & (model.body_parentid[model.jnt_bodyid] == 0)
        self._vertical = np.abs(self._data.xaxis[:, 2]) > 0.99
        self._heights = np.maximum(self._data.xanchor[:, 2], 0.1)
        self._floors = np.flatnonzero((model.geom_type == mujoco.mjtGeom.mjGEOM_PLANE) & (model.geom_bodyid == 0))
        self.root_speeds = np.flatnonzero(self._roots[model.dof_jntid])  # columns of qvel
        rest = States(model.qpos0[None], np.zeros((1, model.nv)))
        self.features = tuple(feature for feature, _ in self._columns(rest) if feature)

    def _top_speed(self, joint: int) -> float:
        return round(TOP_FROUDE * float(np.sqrt(GRAVITY * self._heights[joint])), 1)

    def _free(self, joint: int, name: str, qpos: Array, qvel: Array) -> Iterator[Column]:
        quaternion, top, height = qpos[:, 3:7], self._top_speed(joint), round(float(self._heights[joint]), 2)
        up = _rotate(quaternion * [1, -1, -1, -1], np.array([0.0, 0, 1]))  # as the body sees it
        nose = _rotate(quaternion, np.array([1.0, 0, 0]))
        heading = np.exp(-1j * np.arctan2(nose[:, 1], nose[:, 0]))
        travel = (qvel[:, 0] + 1j * qvel[:, 1]) * heading
        yield Feature(f"{name} height", 0, 2 * height, "height"), qpos[:, 2]
        for axis, column in zip("xyz", up.T, strict=True):
            yield Feature(f"{name} up {axis}", -1, 1, "tilt", 0.35), column
        yield Feature(f"{name} forward speed", -top, top, "travel"), travel.real
        yield Feature(f"{name} sideways speed", -top, top, "travel"), travel.imag
        yield Feature(f"{name} turning rate", -TOP_TURN, TOP_TURN, "travel", 0.5), (up * qvel[:, 3:6]).sum(axis=1)
        yield Feature(f"{name} upward speed", -top / 2, top / 2, "burst", top / 12, 0.1), qvel[:, 2]
        yield from ((None, column) for column in qvel[:, 3:6].T)

    def _root_slide(self, joint: int, name: str, qpos: Array, qvel: Array) -> Iterator[Column]:
        top, height = self._top_speed(joint), round(float(self._heights[joint]), 2)
        if self._vertical[joint]:
            yield Feature(f"{name} height", 0, 2 * height, "height"), height + qpos
            yield Feature(f"{name} speed", -top / 2, top / 2, "burst", top / 12, 0.1), qvel
        else:
            yield Feature(f"{name} speed", -top, top, "travel"), qvel

    def _columns(self, states: States) -> Iterator[Column]:
        for joint, kind in enumerate(self._model.jnt_type):
            name, is_root = self._model.joint(joint).name or f"joint {joint}", self._roots[joint]
            qpos, qvel = (
                states.qpos[:, self._model.jnt_qposadr[joint] :],
                states.qvel[:, self._model.jnt_dofadr[joint] :],
            )
            if kind == FREE:
                yield from self._free(joint, name, qpos, qvel)
            elif kind == BALL:
                turn = qpos[:, 1:4] * np.where(qpos[:, :1] < 0, -1, 1)
                yield from ((Feature(f"{name} {axis}", -1, 1), one) for axis, one in zip("xyz", turn.T, strict=True))
                yield from ((None, column) for column in qvel[:, :3].T)
            elif self._limited[joint]:
                low, high = self._model.jnt_range[joint].tolist()
                yield from ((Feature(name, low, high), qpos[:, 0]), (None, qvel[:, 0]))
            elif kind == HINGE:
                for part, column in (("cos", np.cos(qpos[:, 0])), ("sin", np.sin(qpos[:, 0]))):
                    yield Feature(f"{name} {part}", -1, 1, "tilt" if is_root else "limb", 0.35), column
                yield Feature(f"{name} rate", -TOP_SPIN, TOP_SPIN, "burst", 1.5, 0.1), qvel[:, 0]
            elif is_root:
                yield from self._root_slide(joint, name, qpos[:, 0], qvel[:, 0])
            else:
                yield from ((None, qpos[:, 0]), (None, qvel[:, 0]))

    def inputs(self, states: States) -> Array:
        """The summary features, and then the rest of the state: (n, inputs)."""
        columns = sorted(self._columns(states), key=lambda column: column[0] is None)
        return np.column_stack([*(values for _, values in columns), states.act])

    def recentred(self, qpos: Array) -> Array:
        """The same poses at the origin of the floor, with angles in [−π, π), so that half precision can store them."""
        qpos, kinds, first = qpos.copy(), self._model.jnt_type, self._model.jnt_qposadr
        qpos[:, first[self._roots & (kinds == SLIDE) & ~self._vertical]] = 0
        qpos[:, first[kinds == FREE]] = qpos[:, first[kinds == FREE] + 1] = 0
        wheels = first[(kinds == HINGE) & ~self._limited]
        qpos[:, wheels] = (qpos[:, wheels] + np.pi) % (2 * np.pi) - np.pi
        return qpos

    def bent(self, qpos: Array, random: np.random.Generator) -> Array:
        """Those poses with each limited joint moved to a random angle, or part of the way, and set on the floor."""
        qpos, columns = qpos.copy(), self._model.jnt_qposadr[self._limited]
        low, high = self._model.jnt_range[self._limited].T
        aim = random.uniform(low, high, (len(qpos), len(columns)))
        qpos[:, columns] += random.uniform(0, 2, (len(qpos), 1)).clip(max=1) * (aim - qpos[:, columns])
        return self.grounded(qpos)

    def tumbled(self, qpos: Array, random: np.random.Generator) -> Array:
        """Those poses any way up, and set down on the floor."""
        qpos, kinds, first = qpos.copy(), self._model.jnt_type, self._model.jnt_qposadr
        hinges = first[self._roots & (kinds == HINGE)]
        qpos[:, hinges] = random.uniform(-np.pi, np.pi, (len(qpos), len(hinges)))
        for start in first[kinds == FREE]:
            turn = random.normal(size=(len(qpos), 4))
            qpos[:, start + 3 : start + 7] = turn / np.linalg.norm(turn, axis=1, keepdims=True)
        return self.grounded(qpos)

    def grounded(self, qpos: Array) -> Array:
        """Those poses raised or lowered until they just clear the floor, if there is one and the body can rise."""
        model, data, kinds = self._model, self._data, self._model.jnt_type
        lifts = np.flatnonzero((kinds == FREE) | (self._roots & (kinds == SLIDE) & self._vertical))
        if not (len(lifts) and len(self._floors)):
            return qpos
        qpos, column = qpos.copy(), model.jnt_qposadr[lifts[0]] + 2 * (kinds[lifts[0]] == FREE)
        parts = np.flatnonzero(model.body_rootid[model.geom_bodyid] == model.jnt_bodyid[lifts[0]])
        for pose in qpos:
            data.qpos[:] = pose
            mujoco.mj_kinematics(model, data)
            gap = min(mujoco.mj_geomDistance(model, data, self._floors[0], part, 1e3, None) for part in parts)
            pose[column] += CLEARANCE - gap
        return qpos
