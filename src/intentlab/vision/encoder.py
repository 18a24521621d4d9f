"""CLIP embeddings of frames and sentences, cached by model and content."""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from importlib.metadata import version
from itertools import islice
from typing import Any

import numpy as np
from PIL import Image

from intentlab import cache, progress
from intentlab.arrays import Array
from intentlab.errors import InputError
from intentlab.settings.rewards import DEFAULT_MODEL, check_prompt
from intentlab.vision import weights

BATCH = 16
PIPELINE_VERSION = 1  # part of every cache key: raise it with any change to how an embedding is computed


def _check_frame(frame: Array) -> None:
    if not isinstance(frame, np.ndarray) or frame.dtype != np.uint8 or frame.shape[2:] != (3,):
        raise InputError("a frame must be a uint8 array of height × width × 3; is render_mode 'rgb_array'?")
    if (frame[0] == frame[0, 0]).all() and (frame == frame[0]).all():
        raise InputError("a frame is blank (one colour throughout), so CLIP has nothing to score")


def _square(frame: Array) -> Image.Image:
    """CLIP's own transform would crop the sides off a wide frame. This extends its edges."""
    extra = max(frame.shape[:2]) - np.array(frame.shape[:2])
    return Image.fromarray(np.pad(frame, [(n // 2, n - n // 2) for n in extra] + [(0, 0)], mode="edge"))


class _Network:
    def __init__(self, arguments: dict[str, Any]) -> None:
        import open_clip

        from intentlab import devices
        from intentlab.fast_linear import FastLinear

        self.device, self._fast = devices.choose(), FastLinear()
        model, _, self._transform = open_clip.create_model_and_transforms(**arguments, device=self.device)
        self.model = model.eval().requires_grad_(False)
        self._tokenizer = open_clip.get_tokenizer(arguments["model_name"])

    def _run(self, encode: Callable, batch: Any) -> Array:
        import torch

        # A few at a time keep a processor's activations in its cache.
        chunks = batch.to(self.device).split(4 * torch.get_num_threads() if self.device.type == "cpu" else BATCH)
        with torch.no_grad(), self._fast:
            return torch.cat([encode(chunk, normalize=True) for chunk in chunks]).float().cpu().numpy()

    def frames(self, frames: Sequence[Array]) -> Array:
        import torch

        return self._run(self.model.encode_image, torch.stack([self._transform(_square(f)) for f in frames]))

    def texts(self, texts: Sequence[str]) -> Array:
        limit = self._tokenizer.context_length
        *lasts, padding = self._tokenizer([*texts, "a"], context_length=limit + 1)[:, -1]
        for text, last in zip(texts, lasts, strict=True):
            if last != padding:
                raise InputError(f"the prompt {text[:40]!r}… is over CLIP's limit of {limit} tokens; shorten it")
        return self._run(self.model.encode_text, self._tokenizer(list(texts)))


class Clip:
    """An open_clip model in float32. It loads when something is missing from the cache."""

    def __init__(self, model: str = DEFAULT_MODEL, sha256: str | None = None) -> None:
        self.model = model
        known = sha256 or (weights.DEFAULT_SHA256 if model == DEFAULT_MODEL else None)
        self.sha256 = known or cache.large_file_sha256(weights.locate(model)[0])
        pipeline = (PIPELINE_VERSION, model, self.sha256, version("open_clip_torch"), version("torch"))
        self._cache = cache.Cache("embeddings/" + hashlib.sha256(repr(pipeline).encode()).hexdigest()[:16])

    @cached_property
    def network(self) -> _Network:
        path, arguments = weights.locate(self.model)
        if (found := cache.large_file_sha256(path)) != self.sha256:
            raise InputError(
                f"{path} has SHA-256 {found}, not the expected {self.sha256}. If the download is damaged, "
                "delete it. If you meant these weights, set clip.sha256 in params.yaml to their hash."
            )
        return _Network(arguments)

    def _cached(self, items: dict[str, Any], encode: Callable[[list], Array]) -> dict[str, Array]:
        found = {key: np.frombuffer(raw, np.float32) for key in items if (raw := self._cache.get(key))}
        if missing := [key for key in items if key not in found]:
            for key, embedding in zip(missing, encode([items[key] for key in missing]), strict=True):
                self._cache.put(key, embedding.tobytes())
                found[key] = embedding
        return found

    def frames(self, frames: Iterable[Array]) -> Array:
        """Unit embeddings (n, d). Frames are taken a batch at a time, so a generator keeps memory flat."""
        embeddings, waiting = [], iter(frames)
        while batch := list(islice(waiting, BATCH)):
            for frame in batch:
                _check_frame(frame)
            keys = [hashlib.sha256(repr(frame.shape).encode() + frame.tobytes()).hexdigest() for frame in batch]
            found = self._cached(dict(zip(keys, batch, strict=True)), lambda new: self.network.frames(new))
            embeddings += [found[key] for key in keys]
        return np.array(embeddings)

    def texts(self, texts: Sequence[str]) -> Array:
        """Unit embeddings (n, d)."""
        for text in texts:
            check_prompt(text)
        keys = [hashlib.sha256(b"text:" + ascii(text).encode()).hexdigest() for text in texts]
        found: dict[str, Array] = {}
        for at in progress.shown(range(0, len(texts), BATCH), "encoding prompts"):
            batch = dict(zip(keys[at : at + BATCH], texts[at : at + BATCH], strict=True))
            found |= self._cached(batch, lambda new: self.network.texts(new))
        return np.array([found[key] for key in keys])
