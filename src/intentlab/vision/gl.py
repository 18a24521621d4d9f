"""Rendering without a screen: an OpenGL context, and SDL's settings."""

import importlib.util
import os
import sys
from ctypes.util import find_library
from typing import Any

from intentlab import cores
from intentlab.errors import InputError

REMEDY = "sudo apt-get install -y libegl1 libgl1 libgl1-mesa-dri"


def configure_sdl() -> None:
    """Prepare for environments that draw with pygame. It has to precede their first frame."""
    # SDL would otherwise turn SIGTERM into a window event that nobody reads, and the process would live on.
    os.environ.setdefault("SDL_NO_SIGNAL_HANDLERS", "1")
    # With no runtime folder SDL cannot find Wayland, and would print an error on its way to the next driver.
    no_wayland = not os.environ.get("XDG_RUNTIME_DIR") and not os.path.isabs(os.environ.get("WAYLAND_DISPLAY", ""))
    if sys.platform == "linux" and no_wayland:
        os.environ.setdefault("SDL_VIDEODRIVER", "x11,offscreen" if os.environ.get("DISPLAY") else "offscreen")


def backend() -> str:
    """Prepare for rendering, and return the backend that MUJOCO_GL names: by default the first that is installed."""
    configure_sdl()
    if not os.environ.get("MUJOCO_GL"):
        linux = "osmesa" if not find_library("EGL") and find_library("OSMesa") else "egl"
        os.environ["MUJOCO_GL"] = {"linux": linux, "darwin": "cgl"}.get(sys.platform, "glfw")
    # Mesa and torch's Triton each bring an LLVM, and the process crashes unless Triton's is loaded first.
    if importlib.util.find_spec("triton"):
        importlib.import_module("triton")
    os.environ.setdefault("LP_NUM_THREADS", "0" if cores.granted() == 1 else str(cores.granted()))
    return os.environ["MUJOCO_GL"]


def context(width: int, height: int) -> Any:
    name = backend()
    try:
        made = importlib.import_module(f"mujoco.{name}").GLContext(width, height)
        made.make_current()
    except Exception as error:  # PyOpenGL reports a missing library with errors of many types
        raise InputError(f"cannot render with {name} ({error}); on Debian or Ubuntu run: {REMEDY}") from error
    return made
