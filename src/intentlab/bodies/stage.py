"""How a MuJoCo body is filmed."""

from dataclasses import dataclass

import mujoco

from intentlab.arrays import Array
from intentlab.vision.camera import Camera

MARKS_GROUP = 4  # of the geoms that videos show and CLIP does not see
View = tuple[float, float, float]  # a camera's distance, azimuth and elevation


@dataclass(frozen=True)
class Stage:
    """A model with the body's joints, and a camera. With no view, that is the model's first camera or its free one."""

    model: mujoco.MjModel
    follows: str | None = None  # the part that the camera keeps centred
    height: float = 0.0  # at which videos look
    wide: View | None = None  # of videos
    close: View | None = None  # of the pictures that CLIP sees


class StageCamera:
    def __init__(self, stage: Stage, size: int) -> None:
        self._stage, self._camera = stage, Camera(stage.model, size)
        self._followed = stage.model.body(stage.follows).id if stage.follows else None
        if stage.model.ncam and not stage.follows:
            self._camera.view.type, self._camera.view.fixedcamid = mujoco.mjtCamera.mjCAMERA_FIXED, 0

    def _shoot(self, qpos: Array, view: View | None, height: float, marks: bool) -> Array:
        if view:
            self._camera.aim(*view)
            self._camera.options.geomgroup[MARKS_GROUP] = marks
        return self._camera.shoot(qpos, self._followed, height)

    def wide(self, qpos: Array) -> Array:
        """A frame of a video, with any marks on the floor that show motion."""
        return self._shoot(qpos, self._stage.wide, self._stage.height, marks=True)

    def close(self, qpos: Array, height: float) -> Array:
        return self._shoot(qpos, self._stage.close, height, marks=False)
