"""How a MuJoCo body is filmed."""

from dataclasses import dataclass

import mujoco
import numpy as np

from intentlab.arrays import Array
from intentlab.vision.camera import Camera

MARKS_GROUP = 4  # of the geoms that videos show and CLIP does not see
SURROUNDINGS = 1.5  # metres that the camera steps back from a part that fills its picture
View = tuple[float, float, float]  # a camera's distance, azimuth and elevation


@dataclass(frozen=True)
class Stage:
    """A model with the body's joints, and a camera. With no view, that is the model's first camera or its free one."""

    model: mujoco.MjModel
    follows: str | None = None  # the part that the camera keeps centred
    height: float | None = 0.0  # at which videos look. With None, the camera follows the part up and down too.
    wide: View | None = None  # of videos
    close: View | None = None  # of the pictures that CLIP sees
    level: View | None = None  # of a second such picture, from nearer the floor


def _distance(model: mujoco.MjModel, part: int) -> float:
    """From which a part and all that hangs on it are seen whole, with some of their surroundings."""
    data, members = mujoco.MjData(model), [part]
    mujoco.mj_kinematics(model, data)
    mujoco.mj_comPos(model, data)
    for body in range(part + 1, model.nbody):  # a parent comes before its children
        members += [body] * (model.body_parentid[body] in members)
    reach = np.linalg.norm(data.geom_xpos - data.subtree_com[part], axis=1) + model.geom_rbound
    radius = reach[np.isin(model.geom_bodyid, members)].max(initial=0) or model.stat.extent
    return min(3 * radius + SURROUNDINGS, 20 * radius)


class StageCamera:
    def __init__(self, stage: Stage, size: int) -> None:
        self._stage, self._camera = stage, Camera(stage.model, size)
        self._followed = stage.model.body(stage.follows).id if stage.follows else None
        if stage.model.ncam and not stage.follows:
            self._camera.view.type, self._camera.view.fixedcamid = mujoco.mjtCamera.mjCAMERA_FIXED, 0
        if self._followed is not None and stage.height is None:
            view = self._camera.view
            view.type, view.trackbodyid = mujoco.mjtCamera.mjCAMERA_TRACKING, self._followed
            view.distance = _distance(stage.model, self._followed)

    def _shoot(self, qpos: Array, view: View | None, height: float, marks: bool) -> Array:
        if view:
            self._camera.aim(*view)
            self._camera.options.geomgroup[MARKS_GROUP] = marks
        return self._camera.shoot(qpos, self._followed, height)

    def wide(self, qpos: Array) -> Array:
        """A frame of a video, with any marks on the floor that show motion."""
        return self._shoot(qpos, self._stage.wide, self._stage.height or 0.0, marks=True)

    def close(self, qpos: Array, height: float, level: bool = False) -> Array:
        return self._shoot(qpos, self._stage.level if level else self._stage.close, height, marks=False)
