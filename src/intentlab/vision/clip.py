"""Embeddings of frames and sentences by an open_clip model, cached by their content and by all that shapes them."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from intentlab import cache, cores, devices
from intentlab.arrays import Array
from intentlab.errors import InputError
from intentlab.provenance.code import code_of
from intentlab.settings.encoders import DEFAULT_MODEL, STEERING_MODEL
from intentlab.vision import hub, weights
from intentlab.vision.batches import BatchedEncoder

if TYPE_CHECKING:
    from intentlab.vision.network import Network
    from intentlab.vision.openai_images import OpenAiImages


def _cached(kept: cache.Cache, items: list[Any], encode: Callable[[list], Array]) -> Array:
    keys = [cache.key_of(item) for item in items]
    found = {key: np.frombuffer(raw, np.float32) for key in keys if (raw := kept.get(key))}
    if missing := {key: item for key, item in zip(keys, items, strict=True) if key not in found}:
        for key, embedding in zip(missing, encode(list(missing.values())), strict=True):
            kept.put(key, embedding.tobytes())
            found[key] = embedding
    return np.array([found[key] for key in keys])


class Clip(BatchedEncoder):
    """An open_clip model as an `Encoder`, in float32. It loads only when an embedding is missing from the cache.

    `model` is a name such as `ViT-B-16/openai`. If `sha256` is given, the weights have to have that hash.
    """

    def __init__(self, model: str = DEFAULT_MODEL, sha256: str | None = None) -> None:
        self.model = model
        if release := weights.RELEASES.get(model):
            self.identity, self._configuration = sha256 or release.sha256, ""
        else:
            source = weights.locate(model)
            self.identity = sha256 or cache.large_file_sha256(source.path())
            self._configuration = repr((source.model_name, source.options))

    @cached_property
    def _weights(self) -> Path:
        release = weights.RELEASES.get(self.model)
        path = hub.fetch(release.repository, weights.WEIGHTS_FILE) if release else weights.locate(self.model).path()
        if (found := cache.large_file_sha256(path)) != self.identity:
            raise InputError(
                f"{path} has SHA-256 {found}, not the expected {self.identity}. If the download is damaged, "
                "delete it. If you meant these weights, set clip.sha256 in params.yaml to their hash."
            )
        return path

    @cached_property
    def network(self) -> "Network | OpenAiImages":
        if self.model in weights.OPENAI_RELEASES:
            from intentlab.vision.openai_images import OpenAiImages

            return OpenAiImages(self._weights)
        from intentlab.vision.network import Network

        return Network(weights.locate(self.model), self._weights)

    @cached_property
    def recipe(self) -> str:
        """A hash of all that shapes its embeddings, apart from the hardware: weights, settings, code and libraries."""
        return cache.key_of(code_of([f"{__name__}.Clip"]), self.model, self.identity, self._configuration)

    def _cache_on(self, hardware: object) -> cache.Cache:
        return cache.Cache(f"embeddings/{cache.key_of(self.recipe, hardware)[:16]}")

    @cached_property
    def _cache(self) -> cache.Cache:
        return self._cache_on(devices.describe())

    def _frames(self, batch: list[Array]) -> Array:
        return _cached(self._cache, batch, lambda new: self.network.frames(new))

    def _texts(self, batch: list[str]) -> Array:
        if self.model not in (STEERING_MODEL, *weights.OPENAI_RELEASES):
            return _cached(self._cache, batch, lambda new: cast("Network", self.network).texts(new))
        from intentlab.vision import openai_text, siglip_text

        embed = siglip_text.embed if self.model == STEERING_MODEL else openai_text.embed
        return _cached(self._cache_on(cores.blas_kernels()), batch, lambda new: embed(self._weights, new))
