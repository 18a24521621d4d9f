"""Transformer layers in NumPy, so that reading one sentence does not wait seconds for torch to import."""

from pathlib import Path

import numpy as np
from safetensors import safe_open

from intentlab.arrays import Array
from intentlab.errors import InputError


def check_length(text: str, tokens: int, limit: int) -> None:
    """Refuse a text that a tokenizer would silently cut short."""
    if tokens > limit:
        raise InputError(f"the prompt {text[:40]!r}… is over the model's limit of {limit} tokens; shorten it")


class Layers:
    """The layers in a safetensors file, by their names. A weight is read from the disk when it is used."""

    def __init__(self, path: Path, epsilon: float) -> None:
        self._file, self._epsilon = safe_open(path, "np"), epsilon

    def __getitem__(self, name: str) -> Array:
        return self._file.get_tensor(name)

    def lookup(self, name: str, tokens: Array) -> Array:
        """The rows of an embedding table for `tokens` (n, t), without reading the rest of it."""
        table, (distinct, places) = self._file.get_slice(name), np.unique(tokens, return_inverse=True)
        return np.concatenate([table[row : row + 1] for row in distinct.tolist()])[places]

    def linear(self, prefix: str, x: Array) -> Array:
        """Each sequence of `x` (n, t, width) is multiplied alone, so its last bits do not depend on the others."""
        return x @ self[f"{prefix}weight"].T + self[f"{prefix}bias"]

    def norm(self, prefix: str, x: Array) -> Array:
        centred = x - x.mean(axis=-1, keepdims=True)
        centred /= np.sqrt(np.vecdot(centred, centred)[..., None] / x.shape[-1] + self._epsilon)
        centred *= self[f"{prefix}weight"]
        centred += self[f"{prefix}bias"]
        return centred


def attention(query: Array, key: Array, value: Array, heads: int, causal: bool = False) -> Array:
    """Scaled dot-product attention over (n, t, width). If it is `causal`, no token sees a later one."""
    q, k, v = (x.reshape(*x.shape[:2], heads, -1).swapaxes(1, 2) for x in (query, key, value))
    scores = q @ k.swapaxes(2, 3) * q.shape[-1] ** -0.5
    if causal:
        scores += np.triu(np.full(scores.shape[2:], -np.inf, scores.dtype), 1)
    weights = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return (weights / weights.sum(axis=-1, keepdims=True) @ v).swapaxes(1, 2).reshape(query.shape)
