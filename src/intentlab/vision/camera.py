"""Fast pictures of a MuJoCo model."""

import copy
import weakref
from typing import Any

import mujoco
import numpy as np

from intentlab.arrays import Array
from intentlab.vision import gl


def _release(context: Any, resources: mujoco.MjrContext) -> None:
    # Freed under another camera's context, these would take that camera's buffers with them.
    context.make_current()
    resources.free()
    context.free()


class Camera:
    """Square frames without shadows or reflections, which cost twenty times the rest on a CPU."""

    def __init__(self, model: mujoco.MjModel, size: int = 224) -> None:
        self.model = copy.copy(model)
        self.model.vis.global_.offwidth = self.model.vis.global_.offheight = size
        quality = self.model.vis.quality
        quality.shadowsize, quality.offsamples, quality.numslices, quality.numstacks, quality.numquads = (
            0,
            4,
            14,
            6,
            1,
        )
        self.view, self.options = mujoco.MjvCamera(), mujoco.MjvOption()
        mujoco.mjv_defaultFreeCamera(self.model, self.view)
        self._size, self._data = size, mujoco.MjData(self.model)
        self._scene = mujoco.MjvScene(self.model, maxgeom=1000)
        self._scene.flags[mujoco.mjtRndFlag.mjRND_SHADOW] = False
        self._scene.flags[mujoco.mjtRndFlag.mjRND_REFLECTION] = False
        self._context = gl.context(size, size)
        self._resources = mujoco.MjrContext(self.model, mujoco.mjtFontScale.mjFONTSCALE_50)
        mujoco.mjr_setBuffer(mujoco.mjtFramebuffer.mjFB_OFFSCREEN, self._resources)
        self.close = weakref.finalize(self, _release, self._context, self._resources)

    def aim(self, distance: float, azimuth: float, elevation: float) -> None:
        self.view.distance, self.view.azimuth, self.view.elevation = distance, azimuth, elevation

    def shoot(self, qpos: Array, follows: int | None = None, height: float = 0.0) -> Array:
        """One (size, size, 3) frame. `follows` is the body whose subtree is kept centred, seen at `height`."""
        self._data.qpos[:] = qpos
        for stage in (mujoco.mj_kinematics, mujoco.mj_comPos, mujoco.mj_camlight, mujoco.mj_tendon):
            stage(self.model, self._data)
        if follows is not None:
            self.view.lookat[:] = (*self._data.subtree_com[follows, :2], height)
        everything = mujoco.mjtCatBit.mjCAT_ALL
        mujoco.mjv_updateScene(self.model, self._data, self.options, None, self.view, everything, self._scene)
        self._context.make_current()
        frame, viewport = (
            np.empty((self._size, self._size, 3), np.uint8),
            mujoco.MjrRect(0, 0, self._size, self._size),
        )
        mujoco.mjr_render(viewport, self._scene, self._resources)
        mujoco.mjr_readPixels(frame, None, viewport, self._resources)
        return frame[::-1].copy()
