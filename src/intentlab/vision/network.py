"""An open_clip model, run in float32."""

import os
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any
from unittest.mock import patch

import open_clip
import torch
from torch.overrides import TorchFunctionMode

from intentlab import devices
from intentlab.arrays import Array
from intentlab.errors import InputError
from intentlab.fast_linear import FastLinear, encoder_batches
from intentlab.transformer import check_length
from intentlab.vision import hub
from intentlab.vision.views import square
from intentlab.vision.weights import FOLDER, ModelSource

RANDOM_FILLS = ("normal_", "uniform_", "kaiming_uniform_", "trunc_normal_", "erfinv_")


class _Uninitialised(TorchFunctionMode):
    """A context that skips drawing random weights. It saves seconds, and loading overwrites every one of them."""

    def __torch_function__(self, func: Callable, types: Any, args: tuple = (), kwargs: dict | None = None) -> Any:
        if getattr(func, "__name__", "") in RANDOM_FILLS:
            return args[0] if args else (kwargs or {})["tensor"]
        return func(*args, **(kwargs or {}))


class Tokenizer:
    """A model's tokenizer, which refuses a sentence that is too long for it."""

    def __init__(self, source: ModelSource) -> None:
        text = source.options.get("text_cfg") or open_clip.get_model_config(source.model_name).get("text_cfg", {})
        name, length = text.get("hf_tokenizer_name", ""), text.get("context_length", 77)
        if name.startswith("timm/"):  # these repositories lack the config.json that transformers would ask them for
            name, _ = (hub.fetch(name, file).parent for file in ("tokenizer.json", "tokenizer_config.json"))
        try:
            if name:
                options = text.get("tokenizer_kwargs", {}) | {"trust_remote_code": False}
                mode = text.get("tokenizer_mode")
                self._tokenizer = open_clip.tokenizer.HFTokenizer(str(name), length, tokenizer_mode=mode, **options)
            else:
                self._tokenizer = open_clip.get_tokenizer(source.model_name, text.get("context_length"))
        except OSError as error:
            raise hub.cannot_download(f"the tokenizer {name}", error) from error

    def __call__(self, texts: Sequence[str]) -> torch.Tensor:
        for text in texts:
            check_length(
                text, len(self._tokenizer.encode(text, add_special_tokens=True)), self._tokenizer.context_length
            )
        return self._tokenizer(list(texts))


def count_parameters(source: ModelSource) -> int:
    """Return the size of a model, found without its weights."""
    with torch.device("meta"):
        return sum(p.numel() for p in _create(source, device="meta", load_weights=False)[0].parameters())


def _refuse_kernel(name: str, **_: Any) -> None:
    raise InputError(f"its text tower asks for the kernel {name}, and intentlab runs no downloaded code")


def _create(source: ModelSource, **options: Any) -> tuple[Any, Any, Any]:
    """Build the model. transformers builds some text towers, and would download compiled kernels for them.

    Its variable turns off those that it picks itself, but not one that a model's configuration names.
    """
    from transformers.integrations import hub_kernels

    with patch.dict(os.environ, USE_HUB_KERNELS="NO"), patch.object(hub_kernels, "get_kernel", _refuse_kernel):
        return open_clip.create_model_and_transforms(
            source.model_name, pretrained_text=False, **source.options, **options
        )


class Network:
    def __init__(self, source: ModelSource, path: Path) -> None:
        self.device, self._fast, self._source = devices.choose(), FastLinear(), source
        pretrained = None if source.model_name.startswith(FOLDER) else str(path)
        try:
            with _Uninitialised():
                model, _, self._transform = _create(source, pretrained=pretrained, require_pretrained=True)
        except Exception as error:  # each format's reader, and each shape that does not fit, has an error of its own
            cause = (str(error).splitlines() or [type(error).__name__])[0]
            raise InputError(f"cannot load {path} as a {source.model_name}: {cause}") from error
        self.model = model.to(self.device).eval().requires_grad_(False)

    @cached_property
    def _tokenizer(self) -> Tokenizer:
        return Tokenizer(self._source)

    def _run(self, encode: Callable, batch: torch.Tensor) -> Array:
        chunks = encoder_batches(batch.to(self.device))
        with torch.no_grad(), self._fast:
            return torch.cat([encode(chunk, normalize=True) for chunk in chunks]).float().cpu().numpy()

    def frames(self, frames: Sequence[Array]) -> Array:
        return self._run(self.model.encode_image, torch.stack([self._transform(square(f)) for f in frames]))

    def texts(self, texts: Sequence[str]) -> Array:
        return self._run(self.model.encode_text, self._tokenizer(texts))
