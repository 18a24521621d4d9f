"""Drawing an outside environment as it shows itself."""

from collections.abc import Callable
from typing import Any

import gymnasium as gym
import mujoco
from gymnasium.envs.mujoco import MujocoEnv

from intentlab.arrays import Array
from intentlab.envs.outside_mujoco import OutsideMujocoScene, first_view
from intentlab.vision import gl
from intentlab.vision.camera import Camera

SIZE = 256


def _control_suite_renderer(physics: Any) -> Callable[[], Array]:
    """Through the model's first camera. A height field may be redrawn for each episode, and needs a new camera."""
    cameras: dict[bytes, Camera] = {}

    def render() -> Array:
        model = physics.model.ptr
        if (terrain := model.hfield_data.tobytes()) not in cameras:
            cameras.clear()
            cameras[terrain] = camera = Camera(model, SIZE)
            if model.ncam:
                camera.view.type, camera.view.fixedcamid = mujoco.mjtCamera.mjCAMERA_FIXED, 0
        return cameras[terrain].draw(model, physics.data.ptr)

    return render


def renderer(env: gym.Env) -> Callable[[], Any]:
    """A function that draws `env` as it stands.

    MuJoCo environments are drawn by our own camera. Gymnasium's and dm_control's renderers each assume that no other
    is at work in the process, and give black frames when one is.
    """
    gl.configure_sdl()
    if env.render_mode != "rgb_array":
        env.unwrapped.render_mode = "rgb_array"
    if isinstance(env.unwrapped, MujocoEnv):
        return OutsideMujocoScene(env, **first_view(env)).render
    if hasattr(physics := getattr(env.unwrapped, "physics", None), "named"):  # dm_control's, also through Shimmy
        return _control_suite_renderer(physics)
    return env.render
