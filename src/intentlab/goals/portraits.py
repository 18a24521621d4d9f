"""Pictures of a body."""

import numpy as np

from intentlab import progress
from intentlab.arrays import Array
from intentlab.bodies.base import MARKS_GROUP, Body
from intentlab.vision.camera import Camera
from intentlab.vision.encoder import Clip


class Studio:
    def __init__(self, body: Body, size: int = 224) -> None:
        self._body, self._stage = body, body.stage()
        self._camera, self._followed = (Camera(self._stage.model, size), self._stage.model.body(self._stage.follows).id)

    def _shoot(self, qpos: Array, azimuth: float, marks: bool) -> Array:
        self._camera.aim(self._stage.distance, azimuth, self._stage.elevation)
        self._camera.options.geomgroup[MARKS_GROUP] = marks
        return self._camera.shoot(qpos, self._followed, self._stage.height)

    def film(self, qpos: Array) -> list[Array]:
        """A frame for each state (n, nq), with marks on the floor that show motion."""
        return [self._shoot(state, self._stage.azimuths[0], marks=True) for state in qpos]

    def portrait(self, qpos: Array, view: int = 0) -> Array:
        """What CLIP sees of one state."""
        return self._shoot(self._body.portrait(qpos[None])[0], self._stage.azimuths[view], marks=False)

    def embed(self, clip: Clip, qpos: Array) -> Array:
        """Unit embeddings (n, d), each the mean over the stage's views."""
        views = range(len(self._stage.azimuths))
        pictures = (self.portrait(state, view) for state in progress.shown(qpos, "encoding poses") for view in views)
        mean = clip.frames(pictures).reshape(len(qpos), len(views), -1).mean(axis=1)
        return mean / np.linalg.norm(mean, axis=1, keepdims=True)
