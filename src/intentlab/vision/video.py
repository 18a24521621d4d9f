"""Frames to and from files."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import imageio_ffmpeg
import numpy as np
from PIL import Image, ImageFilter, ImageOps

from intentlab import files
from intentlab.arrays import Array
from intentlab.errors import InputError


def write_video(path: Path, frames: Sequence[Array], rate: float) -> None:
    height, width, _ = frames[0].shape
    with files.whole(path) as scratch:
        options = ["-threads", "1", "-preset", "veryfast", "-crf", "25", "-movflags", "+faststart"]
        writer = imageio_ffmpeg.write_frames(
            str(scratch), (width, height), fps=rate, quality=None, macro_block_size=2, output_params=options
        )
        writer.send(None)
        for frame in frames:
            writer.send(np.ascontiguousarray(frame))
        writer.close()
        # The writer doesn't look at ffmpeg's exit status, so a full disk would pass unnoticed.
        if imageio_ffmpeg.count_frames_and_secs(str(scratch))[0] != len(frames):
            raise OSError(f"ffmpeg could not write all of {path}")


def count_frames(path: Path) -> int:
    try:
        if count := imageio_ffmpeg.count_frames_and_secs(str(path.resolve()))[0]:
            return count
    except RuntimeError as error:
        raise InputError(f"cannot read {path} as a video") from error
    raise InputError(f"{path} holds no frames")


def read_video(path: Path) -> Iterator[Array]:
    try:
        reader = imageio_ffmpeg.read_frames(str(path.resolve()))
        width, height = next(reader)["size"]
        for raw in reader:
            yield np.frombuffer(raw, np.uint8).reshape(height, width, 3)
    except (OSError, RuntimeError) as error:
        raise InputError(f"cannot read {path} as a video") from error


def write_image(path: Path, frame: Array) -> None:
    with files.whole(path) as scratch:
        Image.fromarray(frame).save(scratch, quality=88)


def read_image(path: Path) -> Array:
    """Upright, and with transparent parts on white."""
    try:
        with Image.open(path) as opened:
            image = ImageOps.exif_transpose(opened).convert("RGBA")
    except (OSError, Image.DecompressionBombError) as error:
        raise InputError(f"cannot read {path} as an image: {error}") from error
    return np.asarray(Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("RGB"))


def soften(frame: Array) -> Array:
    """A slight blur. Without it, CLIP's score jumps about as an edge crosses the grid of pixels."""
    return np.array(Image.fromarray(frame).filter(ImageFilter.GaussianBlur(0.8)))


def strip(frames: Iterable[Array]) -> Array:
    """Side by side, at the height of the first."""
    images = [Image.fromarray(frame) for frame in frames]
    height = images[0].height
    return np.concatenate([np.asarray(i.resize((i.width * height // i.height, height))) for i in images], axis=1)
