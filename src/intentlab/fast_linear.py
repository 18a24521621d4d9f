"""Float32 inference whose dense layers run on oneDNN."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional
from torch.overrides import TorchFunctionMode

FEWEST_PATCHES = 49  # in a picture, from which on its tokens go through a layer as a convolution
STRIP = 50  # tokens in each image of that convolution. For some longer ones, oneDNN picks a kernel 4 times as slow.
PICTURES_PER_THREAD = 8


def encoder_batches(inputs: Tensor) -> tuple[Tensor, ...]:
    """Split an encoder's inputs. On a processor, a few at a time keep the activations in its cache."""
    return inputs.split(PICTURES_PER_THREAD * torch.get_num_threads() if inputs.is_cpu else len(inputs))


class FastLinear(TorchFunctionMode):
    """A context in which `linear` uses weights packed once for oneDNN, so they must not change afterwards.

    Torch's default is MKL, which is half as fast on AMD processors and whose last bits depend on the batch size.
    """

    def __init__(self) -> None:
        super().__init__()
        self._packed: dict[tuple, Tensor] = {}

    def _convolved(self, input: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
        """Apply the layer to (n, tokens, width) as a 1 × 1 convolution, which oneDNN does faster with AVX2."""
        tokens = input.flatten(0, 1)
        padded = functional.pad(tokens, (0, 0, 0, spare)) if (spare := -len(tokens) % STRIP) else tokens.contiguous()
        image, geometry = padded.view(-1, STRIP, 1, tokens.shape[1]).permute(0, 3, 1, 2), ([0, 0], [1, 1], [1, 1], 1)
        if (key := (weight.data_ptr(), weight.shape, "convolution")) not in self._packed:
            filters, shape = weight.detach()[:, :, None, None], [PICTURES_PER_THREAD, *image.shape[1:]]
            self._packed[key] = torch.ops.mkldnn._reorder_convolution_weight(filters, *geometry, shape)
        convolved = torch.ops.mkldnn._convolution_pointwise(image, self._packed[key], bias, *geometry, "none", [], "")
        return convolved.permute(0, 2, 3, 1).flatten(0, 2)[: len(tokens)].unflatten(0, input.shape[:2])

    def _linear(self, input: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
        if input.ndim == 3 and input.shape[1] >= FEWEST_PATCHES:
            return self._convolved(input, weight, bias)
        if (key := (weight.data_ptr(), weight.shape)) not in self._packed:
            self._packed[key] = torch.ops.mkldnn._reorder_linear_weight(weight.detach(), 256)
        return torch.ops.mkldnn._linear_pointwise(input, self._packed[key], bias, "none", [], "")

    def __torch_function__(self, func: Callable, types: Any, args: tuple = (), kwargs: dict | None = None) -> Any:
        if func is functional.linear and len(args) > 1 and _packable(args[1]):
            return self._linear(*args, **(kwargs or {}))
        if func in (Tensor.matmul, Tensor.__matmul__) and args[1].ndim == 2 and args[1].is_cpu:
            return (args[0].double() @ args[1].double()).to(args[0].dtype)
        return func(*args, **(kwargs or {}))


def _packable(weight: Tensor) -> bool:
    """A parameter, or a slice of one, as attention takes its three projections."""
    lasting = isinstance(weight if weight._base is None else weight._base, torch.nn.Parameter)
    return lasting and weight.is_cpu and weight.dtype == torch.float32 and torch.backends.mkldnn.is_available()
