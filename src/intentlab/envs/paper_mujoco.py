"""The InfeRL paper's MuJoCo environments, with a side camera and a plain floor, so that pose decides the picture."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import gymnasium as gym
import mujoco
import numpy as np

from intentlab.arrays import Array
from intentlab.envs.scenes import MujocoScene
from intentlab.vision.camera import Camera
from intentlab.vision.video import soften
from intentlab.vision.views import exposure


@dataclass(frozen=True)
class CameraView:
    follows: bool
    height: float
    distance: float
    azimuth: float
    elevation: float
    exposed_from_above: bool = False  # from the side, a blur of turning legs looks like any other


VIEWS = {
    "InvertedPendulum": CameraView(False, 0.2, 4.0, 90, 0),
    "Walker2d": CameraView(True, 0.8, 2.9, 90, -8),
    "Ant": CameraView(True, 0.45, 3.6, 90, -28, exposed_from_above=True),
}


class PaperMujocoScene(MujocoScene):
    """Shows the environment `name` from its entry in `VIEWS`. `scenery` keeps the floor's pattern, to show motion."""

    def __init__(self, env: gym.Env, name: str, scenery: bool) -> None:
        gym.utils.RecordConstructorArgs.__init__(self, name=name, scenery=scenery)
        super().__init__(env)
        self._view, self._scenery = VIEWS[name], scenery
        self._first_part = int(self.unwrapped.model.body_geomnum[0])  # the world's own geoms come first

    def _make_camera(self) -> Camera:
        camera = Camera(self.unwrapped.model)
        model = camera.model
        camera.view.lookat[:] = (0, 0, self._view.height)
        model.vis.headlight.ambient[:], model.vis.headlight.specular[:] = 0.35, 0
        floor = model.geom_type == mujoco.mjtGeom.mjGEOM_PLANE
        if not self._scenery:
            model.geom_matid[floor], model.geom_rgba[floor] = -1, (0.25, 0.3, 0.34, 1)
            model.geom_size[floor, :2], model.light_specular[:] = 0, 0
        return camera

    def _shoot(self, captured: Sequence[Array], azimuth: float, elevation: float) -> Array:
        """Return the mean picture of captured steps. The camera stays where it is for the last, so travel shows."""
        self.camera.aim(self._view.distance, azimuth, elevation)
        following = (1, self._view.height) if self._view.follows else ()
        last = self.camera.shoot(captured[-1], *following)
        return soften(exposure([*map(self.camera.shoot, captured[:-1]), last]) if len(captured) > 1 else last)

    def render(self) -> Any:
        return self._shoot([self.capture_step()], self._view.azimuth, self._view.elevation)

    def capture_step(self) -> Array:
        """Return all that is needed to draw this step later."""
        return self.unwrapped.data.qpos.copy()

    def develop_exposure(self, captured: Sequence[Array]) -> Array:
        """Return a long exposure that ends now. From above, the body ends facing the top of the picture."""
        if self._view.exposed_from_above:
            return self._shoot(captured, np.degrees(self.planar_pose()[2]), -90)
        return self._shoot(captured, self._view.azimuth, self._view.elevation)

    def is_upright(self) -> bool:
        """Return whether the body is healthy and its torso faces up. Ant's own test also passes on its back."""
        return super().is_upright() and self.unwrapped.data.xmat[1, 8] > 0

    def scene_from_tripod(self) -> Array:
        """Return where the middle of each part is, for a camera that does not follow."""
        return self.unwrapped.data.geom_xpos[self._first_part :].flatten()

    def scenes_in_exposure(self, scenes: Array) -> Array:
        """Return scenes from the tripod (steps, features), as the camera of an exposure that ends now sees them."""
        moved = scenes + (self.scene() - scenes[-1])
        if not self._view.exposed_from_above:
            return moved
        cos, sin = np.cos(heading := self.planar_pose()[2]), np.sin(heading)
        return moved.reshape(-1, 3).dot([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]]).reshape(scenes.shape)

    def scene(self) -> Array:
        """Return where the middle of each part is in the picture."""
        data = self.unwrapped.data
        parts = data.geom_xpos[self._first_part :].copy()
        if self._view.follows:
            parts[:, :2] -= data.subtree_com[1, :2]
        return parts.ravel()
