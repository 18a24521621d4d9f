"""What every encoder does around its model: check the input, and take it a batch at a time."""

from abc import abstractmethod
from collections.abc import Iterable, Sequence
from itertools import islice

import numpy as np

from intentlab import progress
from intentlab.arrays import Array
from intentlab.errors import InputError
from intentlab.settings.rewards import check_prompt
from intentlab.vision.protocol import Encoder

BATCH = 16


def is_blank(frame: Array) -> bool:
    """Return whether a frame has one colour throughout. Anything that is not a frame is refused."""
    if not isinstance(frame, np.ndarray) or frame.dtype != np.uint8 or frame.shape[2:] != (3,) or not frame.size:
        raise InputError("a frame must be a uint8 array of height × width × 3; is render_mode 'rgb_array'?")
    return bool((frame[0] == frame[0, 0]).all() and (frame == frame[0]).all())


class BatchedEncoder(Encoder):
    @abstractmethod
    def _frames(self, batch: list[Array]) -> Array: ...

    @abstractmethod
    def _texts(self, batch: list[str]) -> Array: ...

    def frames(self, frames: Iterable[Array]) -> Array:
        """Return unit embeddings (n, d). Frames are taken a batch at a time, so a generator keeps memory flat.

        Some frames may be blank, as in a fade. If all of them are, the rendering or the recording has failed.
        """
        embeddings: list[Array] = []
        blanks: list[bool] = []
        waiting = iter(frames)
        while batch := list(islice(waiting, BATCH)):
            blanks += map(is_blank, batch)
            embeddings += list(self._frames(batch))
        if blanks and all(blanks):
            raise InputError("every frame is blank (one colour throughout), so there is nothing to score")
        return np.array(embeddings)

    def texts(self, texts: Sequence[str]) -> Array:
        """Return unit embeddings (n, d)."""
        for text in texts:
            check_prompt(text)
        starts = progress.shown(range(0, len(texts), BATCH), "encoding prompts")
        return np.array([row for at in starts for row in self._texts(list(texts[at : at + BATCH]))])
