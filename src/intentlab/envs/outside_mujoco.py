"""MuJoCo environments other than the paper's, shown as Gymnasium shows them."""

from typing import Any

import gymnasium as gym
import mujoco
import numpy as np
from gymnasium.envs.mujoco import MujocoEnv

from intentlab.arrays import Array
from intentlab.envs.drawn_state import ASSETS, drawn_state
from intentlab.envs.scenes import MujocoScene
from intentlab.vision.camera import SIZE, Camera
from intentlab.vision.video import soften

PLAIN_RENDERS = (MujocoEnv.render, gym.Wrapper.render, gym.wrappers.OrderEnforcing.render)


def _draws_more(env: gym.Env) -> bool:
    """Return whether the environment, or one of its wrappers, has its own `render`."""
    return type(env).render not in PLAIN_RENDERS or (isinstance(env, gym.Wrapper) and _draws_more(env.env))


def first_view(env: Any) -> dict[str, Any]:
    """Reset `env`, and return the `lookat` and `distance` that Gymnasium would then choose for its camera.

    Gymnasium aims at whatever it happens to draw first. Taking that from seed 0 gives every instance the same view.
    """
    env.reset(seed=0)
    model, data, renderer = env.unwrapped.model, env.unwrapped.data, env.unwrapped.mujoco_renderer
    middle, given = np.median(data.geom_xpos, axis=0), renderer.default_cam_config or {}
    distance = given.get("distance", model.stat.extent)
    if renderer.camera_id >= 0:
        moving = data.geom_xpos[model.body_weldid[model.geom_bodyid] > 0]
        distance = np.linalg.norm(moving - data.cam_xpos[renderer.camera_id], axis=1).mean() or distance
    return {"lookat": np.asarray(given.get("lookat", middle)).tolist(), "distance": float(distance)}


class OutsideMujocoScene(MujocoScene):
    """Draws the environment's own model and data, with its own camera and options, small and without reflections.

    An environment that adds to the picture in its own `render` is left to draw itself.
    """

    def __init__(self, env: gym.Env, lookat: list[float], distance: float) -> None:
        gym.utils.RecordConstructorArgs.__init__(self, lookat=lookat, distance=distance)
        super().__init__(env)
        self._lookat, self._distance, self._draws_itself = np.array(lookat), distance, _draws_more(env)
        renderer = self.unwrapped.mujoco_renderer
        renderer.default_cam_config = (renderer.default_cam_config or {}) | {"lookat": self._lookat.copy()}

    def _make_camera(self) -> Camera:
        renderer = self.unwrapped.mujoco_renderer
        shrink = SIZE / max(renderer.width, renderer.height)
        width, height = (2 * round(side * shrink / 2) for side in (renderer.width, renderer.height))
        camera = Camera(self.unwrapped.model, width, height, renderer.max_geom, shadows=True)
        mujoco.mjv_defaultCamera(camera.view)
        camera.view.distance = camera.model.stat.extent
        for name, value in renderer.default_cam_config.items():
            setattr(camera.view, name, value)
        for flag, value in renderer._vopt.items():
            camera.options.flags[flag] = value
        return camera

    def render(self) -> Any:
        model, renderer = self.unwrapped.model, self.unwrapped.mujoco_renderer
        if self._draws_itself or renderer.viewer:
            if renderer.viewer:  # Gymnasium draws in whichever context was used last
                renderer.viewer.make_context_current()
            return self.env.render()
        if self._camera and not all(np.array_equal(getattr(model, a), getattr(self._camera.model, a)) for a in ASSETS):
            self._close_camera()
        view, kinds = self.camera.view, mujoco.mjtCamera
        view.type = kinds.mjCAMERA_FIXED if renderer.camera_id >= 0 else kinds.mjCAMERA_FREE
        view.fixedcamid = renderer.camera_id
        return soften(self.camera.draw(model, self.unwrapped.data))

    def scene(self) -> Array:
        env = self.unwrapped
        return drawn_state(env.model, env.data, env.mujoco_renderer.camera_id, self._lookat, self._distance)

    def close(self) -> None:
        renderer = self.unwrapped.mujoco_renderer
        if viewer := renderer.viewer:  # freed later, under another context, its buffers would take that one's with them
            viewer.make_context_current()
            viewer.con.free()
        super().close()
        renderer.viewer, renderer._viewers = None, {}
