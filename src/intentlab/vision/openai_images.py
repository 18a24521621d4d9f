"""The image tower of OpenAI's CLIP vision transformers, in float32.

It gives open_clip's embeddings without the seconds that open_clip takes to import, and its last layer computes only
the class token, which is the one that is read out.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from safetensors import safe_open
from torch import Tensor
from torch.nn import functional

from intentlab import devices
from intentlab.arrays import Array
from intentlab.fast_linear import FastLinear, encoder_batches
from intentlab.vision.views import square

SIDE, HEAD_WIDTH, GELU_SLOPE = 224, 64, 1.702
PIXEL_MEAN, PIXEL_DEVIATION = (0.48145466, 0.4578275, 0.40821073), (0.26862954, 0.26130258, 0.27577711)


class OpenAiImages:
    """The tower in a safetensors file that has open_clip's names for its weights."""

    def __init__(self, path: Path) -> None:
        self._device, self._fast = devices.choose(), FastLinear()
        with safe_open(path, "pt") as file:
            names = [name for name in file.keys() if name.startswith("visual.")]  # noqa: SIM118
            self._weights = {
                name.removeprefix("visual."): torch.nn.Parameter(file.get_tensor(name).to(self._device).float(), False)
                for name in names
            }
        self._depth = sum(name.endswith("ln_1.bias") for name in names)

    def _linear(self, prefix: str, x: Tensor, outputs: slice = slice(None)) -> Tensor:
        return functional.linear(x, self._weights[f"{prefix}weight"][outputs], self._weights[f"{prefix}bias"][outputs])

    def _norm(self, prefix: str, x: Tensor) -> Tensor:
        return functional.layer_norm(x, x.shape[-1:], self._weights[f"{prefix}weight"], self._weights[f"{prefix}bias"])

    def _block(self, block: str, x: Tensor, kept: int) -> Tensor:
        """Return the first `kept` tokens of `x` (n, tokens, width) after one layer."""
        normed, width = self._norm(f"{block}ln_1.", x), x.shape[-1]
        query = self._linear(f"{block}attn.in_proj_", normed[:, :kept], slice(width))
        key, value = self._linear(f"{block}attn.in_proj_", normed, slice(width, None)).chunk(2, dim=-1)
        heads = (one.unflatten(-1, (-1, HEAD_WIDTH)).transpose(1, 2) for one in (query, key, value))
        mixed = functional.scaled_dot_product_attention(*heads).transpose(1, 2).flatten(2)
        x = self._linear(f"{block}attn.out_proj.", mixed).add_(x[:, :kept])
        hidden = self._linear(f"{block}mlp.c_fc.", self._norm(f"{block}ln_2.", x))
        hidden = functional.silu(hidden.mul_(GELU_SLOPE), inplace=True).div_(GELU_SLOPE)
        return self._linear(f"{block}mlp.c_proj.", hidden).add_(x)

    def _encode(self, pictures: Tensor) -> Tensor:
        filters = self._weights["conv1.weight"]
        size, (mean, deviation) = filters.shape[-1], filters.new_tensor([PIXEL_MEAN, PIXEL_DEVIATION])
        patches = ((pictures / 255 - mean) / deviation).unfold(1, size, size).unfold(2, size, size)
        x = functional.linear(patches.flatten(3).flatten(1, 2), filters.flatten(1))
        x = torch.cat([self._weights["class_embedding"].expand(len(x), 1, -1), x], dim=1)
        x = self._norm("ln_pre.", x + self._weights["positional_embedding"])
        for number in range(self._depth):
            x = self._block(f"transformer.resblocks.{number}.", x, x.shape[1] if number + 1 < self._depth else 1)
        return functional.normalize(self._norm("ln_post.", x[:, 0]) @ self._weights["proj"])

    def frames(self, frames: Sequence[Array]) -> Array:
        """Return unit embeddings (n, d)."""
        resized = np.array([square(frame).resize((SIDE, SIDE), Image.Resampling.BICUBIC) for frame in frames])
        batches = encoder_batches(torch.from_numpy(resized).to(self._device))
        with torch.no_grad(), self._fast:
            return torch.cat(list(map(self._encode, batches))).cpu().numpy()
