"""Where torch networks run. Importing this module does not import torch."""

import os
import shutil
import subprocess
import sys
from functools import cache
from typing import TYPE_CHECKING, get_args

from intentlab import cores
from intentlab.errors import InputError, unknown
from intentlab.settings.base import Device

if TYPE_CHECKING:
    import torch

_setting: Device = "auto"


def use_device(device: Device) -> None:
    """Put the networks that load from now on on `cpu` or `cuda`. `auto` takes CUDA only if this torch can run on it."""
    global _setting
    if device not in get_args(Device):
        raise unknown("device", str(device), get_args(Device))
    _setting = device


def gpu_count() -> int:
    """How many NVIDIA GPUs this process may use, as the driver lists them."""
    if not (program := shutil.which("nvidia-smi")):
        return 0
    listing = subprocess.run([program, "--list-gpus"], capture_output=True, text=True).stdout
    count = sum(line.startswith("GPU ") for line in listing.splitlines())
    if (visible := os.environ.get("CUDA_VISIBLE_DEVICES")) is None:
        return count
    return min(count, sum(name.strip() not in ("", "-1") for name in visible.split(",")))


@cache
def _cuda_fault() -> str | None:
    """Why CUDA cannot be used. A card can be available and yet too old or too new for this torch's kernels."""
    import torch

    try:
        ones = torch.ones(8, 8, device="cuda")
        (ones @ ones).sum().item()
    except (RuntimeError, AssertionError) as error:
        fault = str(error).strip().splitlines()[0].removeprefix("CUDA error: ")
        if _setting == "auto":
            print(f"This torch cannot run on the GPU ({fault}), so the CPU is used.", file=sys.stderr)
        return fault
    return None


def choose() -> "torch.device":
    """The device that `use_device` asked for. On the CPU, torch gets just the cores that this process was granted."""
    import torch

    torch.set_num_threads(cores.granted())
    if _setting == "cuda" and (fault := _cuda_fault()):
        raise InputError(f"the device is cuda, but torch cannot run there ({fault}); use cpu or auto")
    return torch.device("cuda" if _setting != "cpu" and torch.cuda.is_available() and not _cuda_fault() else "cpu")


def describe() -> str:
    """The hardware that `choose` gives, as far as it decides the last bits of a result."""
    import torch

    device = choose()
    return torch.cuda.get_device_name(device) if device.type == "cuda" else torch.backends.cpu.get_cpu_capability()
