"""Pictures of a body."""

import numpy as np

from intentlab import progress
from intentlab.arrays import Array
from intentlab.bodies.base import MARKS_GROUP, Body
from intentlab.vision.camera import Camera
from intentlab.vision.protocol import Encoder


class Studio:
    def __init__(self, body: Body, size: int = 224) -> None:
        self._body, self._stage = body, body.stage()
        self._camera, self._followed = Camera(self._stage.model, size), self._stage.model.body(self._stage.follows).id

    def _shoot(self, qpos: Array, view: tuple[float, float, float], height: float, marks: bool) -> Array:
        self._camera.aim(*view)
        self._camera.options.geomgroup[MARKS_GROUP] = marks
        return self._camera.shoot(qpos, self._followed, height)

    def film(self, qpos: Array) -> list[Array]:
        """A frame for each state (n, nq), with marks on the floor that show motion."""
        return [self._shoot(state, self._stage.wide, self._stage.height, marks=True) for state in qpos]

    def portrait(self, qpos: Array) -> Array:
        """What CLIP sees of one state: the body, centred, and from above enough to show that it is on the floor."""
        model, posed = self._body.model, self._body.portrait(qpos[None])
        m = self._body.measure(posed, np.zeros((1, model.nv)), np.zeros((1, model.nu)))
        heights = np.column_stack([m.head_height, m.pelvis_height, m.knee_heights, m.ankle_heights])
        return self._shoot(posed[0], self._stage.close, (heights.min() + heights.max()) / 2 + 0.05, marks=False)

    def embed(self, clip: Encoder, qpos: Array) -> Array:
        """Unit embeddings (n, d)."""
        return clip.frames(map(self.portrait, progress.shown(qpos, "encoding poses")))
