"""Embeddings of frames and sentences by an open_clip model, cached by their content and by all that shapes them."""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from intentlab import cache
from intentlab.arrays import Array
from intentlab.errors import InputError
from intentlab.provenance.code import code_of
from intentlab.settings.rewards import DEFAULT_MODEL
from intentlab.vision import weights
from intentlab.vision.batches import BatchedEncoder

if TYPE_CHECKING:
    from intentlab.vision.network import Network


class Clip(BatchedEncoder):
    """An open_clip model in float32. It loads when something is missing from the cache."""

    def __init__(self, model: str = DEFAULT_MODEL, sha256: str | None = None) -> None:
        self.model = model
        if release := weights.RELEASES.get(model):
            self.identity, self._configuration = sha256 or release.sha256, ""
        else:
            source = weights.locate(model)
            self.identity = sha256 or cache.large_file_sha256(source.path())
            self._configuration = repr((source.model_name, source.options))

    @cached_property
    def network(self) -> "Network":
        from intentlab.vision.network import Network

        source = weights.locate(self.model)
        if (found := cache.large_file_sha256(path := source.path())) != self.identity:
            raise InputError(
                f"{path} has SHA-256 {found}, not the expected {self.identity}. If the download is damaged, "
                "delete it. If you meant these weights, set clip.sha256 in params.yaml to their hash."
            )
        return Network(source)

    @cached_property
    def _cache(self) -> cache.Cache:
        from intentlab import devices

        shaping = code_of([f"{__name__}.Clip"]), devices.describe(), self.model, self.identity, self._configuration
        return cache.Cache(f"embeddings/{cache.key_of(*shaping)[:16]}")

    def _cached(self, items: list[Any], encode: Callable[[list], Array]) -> Array:
        keys = [cache.key_of(item) for item in items]
        found = {key: np.frombuffer(raw, np.float32) for key in keys if (raw := self._cache.get(key))}
        if missing := {key: item for key, item in zip(keys, items, strict=True) if key not in found}:
            for key, embedding in zip(missing, encode(list(missing.values())), strict=True):
                self._cache.put(key, embedding.tobytes())
                found[key] = embedding
        return np.array([found[key] for key in keys])

    def _frames(self, batch: list[Array]) -> Array:
        return self._cached(batch, lambda new: self.network.frames(new))

    def _texts(self, batch: list[str]) -> Array:
        return self._cached(batch, lambda new: self.network.texts(new))
