"""Wrappers that give an environment a scene: the numbers that its picture depends on, and the surrogate's input."""

from typing import Any

import gymnasium as gym
import numpy as np

from intentlab.arrays import Array
from intentlab.envs.cartpole import CartPole
from intentlab.errors import unknown
from intentlab.vision import gl
from intentlab.vision.camera import Camera


class SceneWrapper(gym.Wrapper, gym.utils.RecordConstructorArgs):
    """The outermost wrapper of every environment. By default one draws itself, and its observation is its scene."""

    units_known = False  # whether a scene's numbers are comparable with each other as they stand

    def __init__(self, env: gym.Env) -> None:
        gym.utils.RecordConstructorArgs.__init__(self)
        super().__init__(env)
        if env.render_mode != "rgb_array":
            raise unknown("render_mode", str(env.render_mode), ["rgb_array"])
        gl.backend()
        self.metadata = env.metadata | {"render_modes": ["rgb_array"]}
        self.own_action_space = env.action_space  # which wrappers outside this one may renumber
        self._observation: Any = None

    def __reduce__(self) -> tuple:
        from intentlab.envs import copying  # which loads pygame

        return copying.reduce(self, started=self._observation is not None)

    def reset(self, **kwargs: Any) -> tuple[Any, dict[str, Any]]:
        self._observation, info = self.env.reset(**kwargs)
        return self._observation, info

    def step(self, action: Any) -> tuple[Any, Any, bool, bool, dict[str, Any]]:
        step = self.env.step(action)
        self._observation = step[0]
        return step

    def scene(self) -> Array:
        return np.array(self._observation, dtype=np.float64)

    def planar_pose(self) -> Array:
        """Return x, y and the heading, or NaN where the environment has none."""
        return np.full(3, np.nan)

    def is_upright(self) -> bool:
        """Return whether the pole or the body stands, by the environment's own test. Without a test it always does."""
        return bool(getattr(self.unwrapped, "is_healthy", True))


class CartPoleScene(SceneWrapper):
    units_known = True
    unwrapped: CartPole

    def scene(self) -> Array:
        return self.unwrapped.scene()

    def planar_pose(self) -> Array:
        return np.array([np.asarray(self.unwrapped.state)[0], 0.0, 0.0])


class MujocoScene(SceneWrapper):
    """Keeps a camera from the first frame until the environment is closed."""

    units_known = True
    unwrapped: Any
    _camera: Camera | None = None

    def _make_camera(self) -> Camera:
        raise NotImplementedError

    @property
    def camera(self) -> Camera:
        self._camera = self._camera or self._make_camera()
        return self._camera

    def _close_camera(self) -> None:
        if self._camera:
            self._camera.close()
        self._camera = None

    def planar_pose(self) -> Array:
        """Return x, y and the heading of the first body that has a joint."""
        data, body = self.unwrapped.data, self.unwrapped.model.dof_bodyid[0]
        return np.array([*data.xpos[body, :2], np.arctan2(data.xmat[body, 3], data.xmat[body, 0])])

    def close(self) -> None:
        self._close_camera()
        super().close()
