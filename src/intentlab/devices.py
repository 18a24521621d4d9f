"""Where torch networks run."""

import torch

from intentlab import cores


def choose() -> torch.device:
    """CUDA where there is one. On the CPU, torch gets just the cores that this process was granted."""
    torch.set_num_threads(cores.granted())
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def describe() -> str:
    """The hardware that `choose` gives, as far as it decides the last bits of a result."""
    device = choose()
    return torch.cuda.get_device_name(device) if device.type == "cuda" else torch.backends.cpu.get_cpu_capability()
