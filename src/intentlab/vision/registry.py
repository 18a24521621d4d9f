"""Encoders by name: open_clip's models, and those that users register."""

from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import cached_property, lru_cache
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np

from intentlab import cache
from intentlab.arrays import Array
from intentlab.errors import InputError
from intentlab.plugins import Registry
from intentlab.provenance.code import code_of
from intentlab.settings.encoders import STEERING_MODEL
from intentlab.settings.rewards import check_prompt
from intentlab.user_code import as_array, blaming
from intentlab.vision import weights
from intentlab.vision.batches import BatchedEncoder
from intentlab.vision.clip import Clip
from intentlab.vision.protocol import Encoder, unit

LIBRARIES_MB, COPIES_OF_WEIGHTS = 1200, 2.2  # the model, and its file while it loads or its packed layers afterwards
SURELY_SHORT = 60  # bytes, which fit every release's context: a token takes at least one


@dataclass(frozen=True)
class _Registered:
    factory: Callable[[], Any]
    memory_mb: int


ENCODERS: Registry[_Registered] = Registry("encoder")


def register_encoder(name: str, factory: Callable[[], Encoder], memory_mb: int = 4000) -> None:
    """Let `name` stand for the encoder that `factory()` returns. The workflow reserves `memory_mb` for its jobs."""
    if not callable(factory):
        raise InputError(f"register_encoder takes a function or class that makes {name!r}, not the encoder itself")
    ENCODERS.add(name, _Registered(factory, memory_mb))
    _named.cache_clear()


class _UsersEncoder(BatchedEncoder):
    """A user's model, whose answers are checked and normalised. They are not cached, since its code is not known."""

    def __init__(self, name: str, factory: Callable[[], Any]) -> None:
        self.identity, self._factory, self._width = name, factory, 0

    @cached_property
    def _model(self) -> Any:
        with blaming(f"the encoder {self.identity}"):
            model = self._factory()
        if missing := [method for method in ("frames", "texts") if not callable(getattr(model, method, None))]:
            raise InputError(f"the encoder {self.identity} has no method {missing[0]}; it needs frames and texts")
        return model

    def _ask(self, method: str, given: Any, *rows: int) -> Array:
        function, name = getattr(self._model, method), f"{method} of the encoder {self.identity}"
        with blaming(name):
            answer = as_array(function(given)).astype(np.float32)
        self._width = self._width or (answer.shape[-1] if answer.ndim == len(rows) + 1 else 0)
        if answer.shape != (*rows, self._width):
            raise InputError(f"{name} must return the shape {(*rows, self._width or 'd')}, not {answer.shape}")
        if not (np.isfinite(answer).all() and answer.any(axis=-1).all()):
            raise InputError(f"{name} returned an embedding that is zero or not a number")
        return unit(answer)

    def _frames(self, batch: list[Array]) -> Array:
        return self._ask("frames", batch, len(batch))

    def _texts(self, batch: list[str]) -> Array:
        return self._ask("texts", batch, len(batch))

    def pool(self, window: Array) -> Array:
        return self._ask("pool", window) if hasattr(self._model, "pool") else super().pool(window)


@lru_cache(maxsize=2)
def _named(name: str, sha256: str | None, *hashes: str) -> Encoder:
    return _UsersEncoder(name, ENCODERS[name].factory) if name in ENCODERS else Clip(name, sha256)


def load_encoder(encoder: str | Encoder, sha256: str | None = None) -> Encoder:
    """Return the encoder of that name, which loads when it is first used.

    `sha256` is that of an open_clip model's weights.
    """
    if isinstance(encoder, BatchedEncoder):
        return encoder
    if not isinstance(encoder, str):
        return _UsersEncoder(getattr(encoder, "identity", "") or type(encoder).__name__, lambda: encoder)
    if "/" not in encoder and ENCODERS:
        ENCODERS[encoder]  # no open_clip model has such a name, so the registered ones are the choices
    return _named(encoder, sha256, *([] if encoder in ENCODERS else encoder_hashes(encoder).values()))


def encoder_hashes(name: str) -> dict[str, str]:
    """Return what a key holds besides an encoder's name: a plug-in's code, or a file's weights and configuration."""
    if name in ENCODERS or name in weights.RELEASES:
        return ENCODERS.hashes(name)
    source = weights.locate(name)
    if not isinstance(source.weights, Path):
        return {}
    return {f"encoder {name}": cache.key_of(cache.large_file_sha256(source.weights), source.options)}


def _remembered(function: Callable[..., Any], name: str, *arguments: Any) -> Any:
    """Call `function` in another process, and cache its result.

    It may import open_clip, which takes seconds, and a gigabyte that Snakemake would hold for a whole build.
    """
    key = cache.key_of(code_of([f"{__name__}.{function.__name__}"]), name, encoder_hashes(name), arguments)

    def apart() -> Any:
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            return process.submit(function, name, *arguments).result()

    return cache.Cache("encoders").value(key, apart)


def _tokenize(name: str, sentences: list[str]) -> None:
    if name in (STEERING_MODEL, *weights.OPENAI_RELEASES):
        from intentlab.vision import openai_text, siglip_text

        for sentence in sentences:
            (siglip_text if name == STEERING_MODEL else openai_text).tokenize(sentence)
    else:
        from intentlab.vision.network import Tokenizer

        Tokenizer(weights.locate(name))(sentences)


def _megabytes(name: str) -> float:
    from intentlab.vision.network import count_parameters

    return 4 * count_parameters(weights.locate(name)) / 1e6


def check_encoder(name: str, sentences: Sequence[str]) -> None:
    """Refuse an unknown encoder, or a sentence that is too long for it, without loading or downloading weights."""
    for sentence in sentences:
        check_prompt(sentence)
    if name not in ENCODERS:
        encoder_hashes(name)
        if long := sorted({sentence for sentence in sentences if len(ascii(sentence)) > SURELY_SHORT}):
            _remembered(_tokenize, name, long)


def memory_mb(name: str) -> int:
    """Return the memory that a job needs for this encoder and its libraries."""
    if name in ENCODERS:
        return ENCODERS[name].memory_mb
    release = weights.RELEASES.get(name)
    return round(LIBRARIES_MB + COPIES_OF_WEIGHTS * (release.megabytes if release else _remembered(_megabytes, name)))
