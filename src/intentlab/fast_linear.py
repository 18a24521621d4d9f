"""Float32 inference whose dense layers run on oneDNN."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode


class FastLinear(TorchFunctionMode):
    """A context in which `linear` uses weights packed once for oneDNN, so they must not change afterwards.

    Torch's default is MKL, which is half as fast on AMD processors and whose last bits depend on the batch size.
    """

    def __init__(self) -> None:
        super().__init__()
        self._packed: dict[tuple[int, torch.Size], Tensor] = {}

    def _linear(self, input: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
        if (key := (weight.data_ptr(), weight.shape)) not in self._packed:
            self._packed[key] = torch.ops.mkldnn._reorder_linear_weight(weight.detach(), 256)
        return torch.ops.mkldnn._linear_pointwise(input, self._packed[key], bias, "none", [], "")

    def __torch_function__(self, func: Callable, types: Any, args: tuple = (), kwargs: dict | None = None) -> Any:
        if func is torch.nn.functional.linear and len(args) > 1 and _packable(args[1]):
            return self._linear(*args, **(kwargs or {}))
        if func in (Tensor.matmul, Tensor.__matmul__) and args[1].ndim == 2 and args[1].is_cpu:
            return (args[0].double() @ args[1].double()).to(args[0].dtype)
        return func(*args, **(kwargs or {}))


def _packable(weight: Tensor) -> bool:
    """A parameter, or a slice of one, as attention takes its three projections."""
    lasting = isinstance(weight if weight._base is None else weight._base, torch.nn.Parameter)
    return lasting and weight.is_cpu and weight.dtype == torch.float32 and torch.backends.mkldnn.is_available()
