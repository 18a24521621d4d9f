"""What training needs to keep a GPU busy. On the processor, each of these changes nothing."""

import copy
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch


class Mirror:
    """`twin` is a copy of an object, whose arrays of numbers are tensors on the device.

    So a method that uses only what arrays and tensors have in common is written once, for both.
    """

    def __init__(self, original: object, device: torch.device) -> None:
        arrays = {name: value for name, value in vars(original).items() if isinstance(value, np.ndarray)}
        self._originals = {name: torch.from_numpy(one) for name, one in arrays.items() if one.dtype.kind in "bif"}
        self.twin: Any = copy.copy(original)
        vars(self.twin).update({name: tensor.to(device) for name, tensor in self._originals.items()})
        self._shared = device.type == "cpu"

    def refresh(self, rows: slice = slice(None)) -> None:
        """Bring those rows of each tensor up to date."""
        for name, original in {} if self._shared else self._originals.items():
            getattr(self.twin, name)[rows].copy_(original[rows])


class Graphed:
    """A function of no arguments that changes tensors in place, and that a GPU replays without Python.

    A replay returns at once, so the physics runs while the networks learn.
    """

    def __init__(self, function: Callable[[], None], device: torch.device) -> None:
        self._function, self._on_gpu = function, device.type == "cuda"
        self._graph: torch.cuda.CUDAGraph | None = None

    def __call__(self) -> None:
        if self._graph:
            self._graph.replay()
            return
        self._function()  # this also starts the libraries, which cannot be done while recording
        if self._on_gpu:
            self._graph = torch.cuda.CUDAGraph()
            with torch.cuda.graph(self._graph):
                self._function()


@contextmanager
def fast_products() -> Iterator[None]:
    """Let a GPU multiply matrices in TensorFloat-32, and afterwards as exactly as it did before."""
    settings = torch.backends.cuda.matmul
    before, settings.fp32_precision = settings.fp32_precision, "tf32"
    try:
        yield
    finally:
        settings.fp32_precision = before
