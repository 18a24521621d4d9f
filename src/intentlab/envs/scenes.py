"""How an environment is filmed, and the numbers that stand for its picture."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import gymnasium as gym
import mujoco
import numpy as np

from intentlab.arrays import Array
from intentlab.envs.cartpole import CartPole
from intentlab.vision.camera import Camera
from intentlab.vision.video import soften


class SceneWrapper(gym.Wrapper):
    """Any environment: it renders itself, and its observation stands for the picture."""

    units_known = False

    def reset(self, **kwargs: Any) -> tuple[Any, dict[str, Any]]:
        self._observation, info = self.env.reset(**kwargs)
        return self._observation, info

    def step(self, action: Any) -> tuple[Any, Any, bool, bool, dict[str, Any]]:
        outcome = self.env.step(action)
        self._observation = outcome[0]
        return outcome

    def scene(self) -> Array:
        """What the picture depends on: the surrogate's input."""
        return np.asarray(self._observation, dtype=np.float64)

    def planar_pose(self) -> Array:
        """x, y and heading, where the environment has them."""
        return np.full(3, np.nan)


class CartPoleScene(SceneWrapper):
    units_known = True
    unwrapped: CartPole

    def scene(self) -> Array:
        return self.unwrapped.scene()

    def planar_pose(self) -> Array:
        return np.array([np.asarray(self.unwrapped.state)[0], 0.0, 0.0])


@dataclass(frozen=True)
class CameraView:
    follows: bool
    height: float
    distance: float
    azimuth: float
    elevation: float


VIEWS = {
    "InvertedPendulum": CameraView(False, 0.2, 4.0, 90, 0),
    "Walker2d": CameraView(True, 0.8, 2.9, 90, -8),
    "Ant": CameraView(True, 0.45, 3.6, 90, -28),
}


class MujocoScene(SceneWrapper):
    """The paper's environments get a chosen camera and a plain floor, so that pose alone decides the picture."""

    units_known = True
    unwrapped: Any

    def __init__(self, env: gym.Env, name: str, scenery: bool) -> None:
        super().__init__(env)
        self._view, self._scenery = VIEWS.get(name), scenery

    @cached_property
    def _camera(self) -> Camera:
        camera = Camera(self.unwrapped.model)
        model = camera.model
        if self._view:
            camera.aim(self._view.distance, self._view.azimuth, self._view.elevation)
            camera.view.lookat[:] = (0, 0, self._view.height)
            model.vis.headlight.ambient[:], model.vis.headlight.specular[:] = 0.35, 0
            floor = model.geom_type == mujoco.mjtGeom.mjGEOM_PLANE
            if not self._scenery:
                model.geom_matid[floor], model.geom_rgba[floor] = -1, (0.25, 0.3, 0.34, 1)
                model.geom_size[floor, :2], model.light_specular[:] = 0, 0
        elif model.ncam:
            camera.view.type, camera.view.fixedcamid = mujoco.mjtCamera.mjCAMERA_FIXED, 0
        return camera

    def render(self) -> Any:
        following = (1, self._view.height) if self._view and self._view.follows else ()
        return soften(self._camera.shoot(self.unwrapped.data.qpos, *following))

    def scene(self) -> Array:
        """Where the middle of each part is."""
        model, data = self.unwrapped.model, self.unwrapped.data
        parts = data.geom_xpos[model.geom_bodyid > 0]
        if self._view is None or self._view.follows:
            parts = parts - data.subtree_com[1] * (1, 1, 0)
        return parts.ravel()

    def planar_pose(self) -> Array:
        data = self.unwrapped.data
        return np.array([*data.xpos[1, :2], np.arctan2(data.xmat[1, 3], data.xmat[1, 0])])

    def close(self) -> None:
        if "_camera" in self.__dict__:
            self.__dict__.pop("_camera").close()
        super().close()
