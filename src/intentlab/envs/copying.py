"""Pickling an environment with all of its state.

Gymnasium pickles its MuJoCo and Box2D environments as their constructor's arguments, so a copy starts afresh, with
another random generator. Here an environment is saved as it stands, less its OpenGL contexts, which a copy makes anew.
"""

import io
import pickle
from collections.abc import Callable
from typing import Any

import cloudpickle
import gymnasium as gym
import mujoco
import numpy as np
import pygame
from gymnasium.envs.mujoco.mujoco_rendering import MujocoRenderer

from intentlab.arrays import Array
from intentlab.errors import InputError
from intentlab.vision.camera import Camera


def _fill(instance: object, attributes: dict[str, Any]) -> None:
    vars(instance).update(attributes)


def _by_attributes(instance: object, **replaced: Any) -> tuple:
    return object.__new__, (type(instance),), vars(instance) | replaced, None, None, _fill


def _view(owner: object, field: str, shape: tuple, dtype: np.dtype, offset: int, strides: tuple) -> Array:
    return np.ndarray(shape, dtype, getattr(owner, field), offset, strides)


def _surface(pixels: bytes, size: tuple[int, int], transparent: bool) -> pygame.Surface:
    return pygame.image.frombytes(pixels, size, "RGBA" if transparent else "RGBX")


class _Pickler(cloudpickle.Pickler):
    def __init__(self, file: io.BytesIO, env: gym.Env, started: bool) -> None:
        super().__init__(file)
        self.classes: list[type] = []
        self._env = env
        held = [v for v in vars(env.unwrapped).values() if isinstance(v, mujoco.MjModel | mujoco.MjData)]
        self._mujoco_arrays = [
            (owner, field, array)
            for owner in held
            for field in dir(owner)
            if isinstance(array := getattr(owner, field), np.ndarray)
        ]
        self._whole = started or bool(held)  # otherwise the constructor's arguments say it all

    def persistent_id(self, value: Any) -> int | None:
        """Hand a script's classes on as they are. Loading cloudpickle's copy would overwrite their methods."""
        if isinstance(value, type) and (value.__module__ == "__main__" or "<locals>" in value.__qualname__):
            self.classes.append(value)
            return len(self.classes) - 1
        return None

    def reducer_override(self, value: Any) -> Any:
        if value is self._env or (self._whole and isinstance(value, gym.utils.EzPickle)):
            return _by_attributes(value)
        if isinstance(value, MujocoRenderer):
            return _by_attributes(value, viewer=None, _viewers={})
        if isinstance(value, Camera):
            return type(None), ()
        if isinstance(value, pygame.time.Clock):
            return pygame.time.Clock, ()
        if isinstance(value, pygame.Surface):
            transparent = bool(value.get_flags() & pygame.SRCALPHA or value.get_colorkey())
            return _surface, (pygame.image.tobytes(value, "RGBA"), value.get_size(), transparent)
        if isinstance(value, np.ndarray):  # a view of MuJoCo's memory has to stay one
            for owner, field, array in self._mujoco_arrays:
                if np.may_share_memory(value, array):
                    offset = value.ctypes.data - array.ctypes.data
                    return _view, (owner, field, value.shape, value.dtype, offset, value.strides)
        return super().reducer_override(value)


def _load(pickled: bytes, classes: list[type]) -> gym.Env:
    class Unpickler(pickle.Unpickler):
        def persistent_load(self, index: int) -> type:
            return classes[index]

    return Unpickler(io.BytesIO(pickled)).load()


def reduce(env: gym.Env, started: bool) -> tuple[Callable[..., gym.Env], tuple]:
    """Return what `env.__reduce__` should. `started` says whether the environment has ever been reset."""
    pickler = _Pickler(file := io.BytesIO(), env, started)
    try:
        pickler.dump(env)
    except (TypeError, ValueError, pickle.PicklingError) as error:
        raise InputError(
            f"{type(env.unwrapped).__name__} holds state that cannot be copied ({error}); "
            "make another with make_env, and repeat the seed and the actions"
        ) from error
    return _load, (file.getvalue(), pickler.classes)
