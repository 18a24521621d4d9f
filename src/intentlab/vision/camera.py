"""Fast pictures of a MuJoCo model."""

import atexit
import copy
import weakref
from typing import Any

import mujoco
import numpy as np

from intentlab.arrays import Array
from intentlab.vision import gl

SIZE, SHADOW_MAP = 224, 512


def _release(context: Any, resources: mujoco.MjrContext) -> None:
    # Freed under another camera's context, these would take that camera's buffers with them.
    context.make_current()
    resources.free()
    context.free()


class Camera:
    """Frames, square by default, without the reflections and fine shadows that cost most of the time on a CPU.

    With `shadows` there are coarse ones. They also keep the colour of a brightly lit texture, which is otherwise paler.
    """

    def __init__(
        self,
        model: mujoco.MjModel,
        width: int = SIZE,
        height: int | None = None,
        max_geoms: int = 1000,
        shadows: bool = False,
    ) -> None:
        height = height or width
        self.model = copy.copy(model)
        self.model.vis.global_.offwidth, self.model.vis.global_.offheight = width, height
        quality = self.model.vis.quality
        quality.shadowsize, quality.offsamples, quality.numslices, quality.numstacks, quality.numquads = (
            SHADOW_MAP if shadows else 0,
            4,
            14,
            6,
            1,
        )
        self.view, self.options = mujoco.MjvCamera(), mujoco.MjvOption()
        mujoco.mjv_defaultFreeCamera(self.model, self.view)
        self._viewport, self._data = mujoco.MjrRect(0, 0, width, height), mujoco.MjData(self.model)
        self._scene = mujoco.MjvScene(self.model, maxgeom=max_geoms)
        self._scene.flags[mujoco.mjtRndFlag.mjRND_SHADOW] = shadows
        self._scene.flags[mujoco.mjtRndFlag.mjRND_REFLECTION] = False
        self._context = gl.context(width, height)
        self._resources = mujoco.MjrContext(self.model, mujoco.mjtFontScale.mjFONTSCALE_50)
        mujoco.mjr_setBuffer(mujoco.mjtFramebuffer.mjFB_OFFSCREEN, self._resources)
        self.close = weakref.finalize(self, _release, self._context, self._resources)
        atexit.register(self.close)  # after EGL has registered its own ending, so that this runs before it

    def aim(self, distance: float, azimuth: float, elevation: float) -> None:
        self.view.distance, self.view.azimuth, self.view.elevation = distance, azimuth, elevation

    def shoot(self, qpos: Array, follows: int | None = None, height: float = 0.0) -> Array:
        """Return a frame of the pose `qpos`. `follows` is the body whose subtree is kept centred, seen at `height`."""
        self._data.qpos[:] = qpos
        for stage in (mujoco.mj_kinematics, mujoco.mj_comPos, mujoco.mj_camlight, mujoco.mj_tendon):
            stage(self.model, self._data)
        if follows is not None:
            self.view.lookat[:] = (*self._data.subtree_com[follows, :2], height)
        return self.draw(self.model, self._data)

    def draw(self, model: mujoco.MjModel, data: mujoco.MjData) -> Array:
        """Return a frame of a simulation as it stands. Its meshes, textures and height fields must be our model's."""
        everything = mujoco.mjtCatBit.mjCAT_ALL
        mujoco.mjv_updateScene(model, data, self.options, None, self.view, everything, self._scene)
        self._context.make_current()
        frame = np.empty((self._viewport.height, self._viewport.width, 3), np.uint8)
        mujoco.mjr_render(self._viewport, self._scene, self._resources)
        mujoco.mjr_readPixels(frame, None, self._viewport, self._resources)
        return frame[::-1].copy()
