"""What is done to frames before a model sees them: crops, masks, squaring and long exposures."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np
from PIL import Image

from intentlab.arrays import Array
from intentlab.settings.frames import Box, View
from intentlab.vision.batches import BatchedEncoder
from intentlab.vision.protocol import Encoder

T = TypeVar("T")
EXPOSURE_FRAMES = 8
MAX_SIDE = 2048  # pixels; a larger frame is shrunk before it is made square


def square(frame: Array) -> Image.Image:
    """Return the frame with its edges extended to a square. CLIP's own transform would crop a wide frame's sides."""
    if max(frame.shape) > MAX_SIDE:
        (shrunk := Image.fromarray(frame)).thumbnail((MAX_SIDE, MAX_SIDE))
        frame = np.asarray(shrunk)
    extra = max(frame.shape[:2]) - np.array(frame.shape[:2])
    return Image.fromarray(np.pad(frame, [(n // 2, n - n // 2) for n in extra] + [(0, 0)], mode="edge"))


def _pixels(box: Box, frame: Array) -> tuple[slice, slice]:
    """Return the rows and columns that a box touches, of which there is always one."""
    left, top, right, bottom = np.round(np.multiply(box, frame.shape[1::-1] * 2), 6)
    return slice(int(top), int(np.ceil(bottom))), slice(int(left), int(np.ceil(right)))


def in_view(frame: Array, view: View) -> Array:
    """Return the frame, masked and then cropped. A mask takes the median colour of what the masks leave."""
    if view.masks:
        hidden = np.zeros(frame.shape[:2], bool)
        for mask in view.masks:
            hidden[_pixels(mask, frame)] = True
        left = frame[~hidden]
        colour = np.median(left[:: len(left) // 4096 + 1], axis=0) if len(left) else 0
        frame = np.where(hidden[..., None], np.uint8(colour), frame)
    return frame[_pixels(view.crop, frame)] if view.crop else frame


class _Viewed(BatchedEncoder):
    def __init__(self, encoder: Encoder, view: View) -> None:
        self.identity, self._encoder, self._view = encoder.identity, encoder, view

    def _frames(self, batch: list[Array]) -> Array:
        assert isinstance(self._encoder, BatchedEncoder)
        return self._encoder._frames([in_view(frame, self._view) for frame in batch])

    def _texts(self, batch: list[str]) -> Array:
        return self._encoder.texts(batch)

    def pool(self, window: Array) -> Array:
        return self._encoder.pool(window)


def viewed(encoder: Encoder, view: View) -> Encoder:
    """Return an encoder that sees only that view of each frame."""
    return encoder if view == View() else _Viewed(encoder, view)


def exposure_members(steps: Sequence[T]) -> list[T]:
    """Return the evenly spaced steps of a window that go into its exposure. The last is always among them."""
    return list(steps)[:: -((len(steps) - 1) // EXPOSURE_FRAMES + 1)][::-1]


def exposure(frames: Sequence[Array]) -> Array:
    """Return the mean of the frames' pixels, in which whatever moved is blurred."""
    return np.asarray(np.mean(frames, axis=0, dtype=np.float32).round(), np.uint8)
