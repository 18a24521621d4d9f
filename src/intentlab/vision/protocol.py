"""What rewards and goals need from an image-text model."""

from collections.abc import Iterable, Sequence
from typing import Protocol

import numpy as np

from intentlab.arrays import Array


def unit(vectors: Array) -> Array:
    """Return the vectors (..., d), each at length 1."""
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


class Encoder(Protocol):
    """An image-text model. Only `frames` and `texts` have to be written; `load_encoder` supplies the rest."""

    identity: str = ""  # names the weights in records, and in the files that were made with them

    def __hash__(self) -> int:
        return id(self)

    def frames(self, frames: Iterable[Array]) -> Array:
        """Return unit embeddings (n, d) of uint8 frames (height, width, 3)."""

    def texts(self, texts: Sequence[str]) -> Array:
        """Return unit embeddings (n, d) of sentences."""

    def pool(self, window: Array) -> Array:
        """Return one unit embedding (d,) for a window, from its frames' embeddings (t, d), the oldest first.

        By default it is their normalised mean, as in the InfeRL paper.
        """
        return unit(window.mean(axis=0, dtype=np.float64))
