"""Frames to and from files."""

import logging
import subprocess
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path

import imageio_ffmpeg
import numpy as np
from PIL import Image, ImageFilter, ImageOps

from intentlab import files
from intentlab.arrays import Array
from intentlab.errors import InputError

logging.getLogger("imageio_ffmpeg").setLevel(logging.ERROR)  # it warns of every video that is read at another size


def write_video(path: Path, frames: Sequence[Array], rate: float) -> None:
    """Write RGB frames as an H.264 video of `rate` frames a second. An odd width or height is scaled up to be even."""
    height, width, _ = frames[0].shape
    source = f"-f rawvideo -pix_fmt rgb24 -s {width}x{height} -r {rate:.2f} -i -"
    coding = "-c:v libx264 -pix_fmt yuv420p -threads 1 -preset veryfast -crf 25 -movflags +faststart"
    options = f"-v error -xerror {source} -s {width + width % 2}x{height + height % 2} {coding}".split()
    with files.whole(path) as scratch:
        command = [imageio_ffmpeg.get_ffmpeg_exe(), *options, str(scratch.resolve())]
        done = subprocess.run(command, input=np.asarray(frames).tobytes(), capture_output=True)
        if done.returncode:
            raise OSError(f"ffmpeg could not write all of {path}. {done.stderr.decode(errors='replace')}".strip())


def read_video(path: Path, *options: str) -> Iterator[Array]:
    """Yield each stored frame once. Left to itself, ffmpeg repeats and drops frames to reach a constant rate."""
    try:
        output = ["-map", "0:v:0", "-fps_mode", "passthrough", *options]
        reader = imageio_ffmpeg.read_frames(str(path.resolve()), output_params=output)
        width, height = next(reader)["size"]
        for raw in reader:
            yield np.frombuffer(raw, np.uint8).reshape(height, width, 3)
    except (OSError, RuntimeError) as error:
        raise InputError(f"cannot read {path} as a video") from error


def count_frames(path: Path, at_most: int) -> int:
    """Count the frames that `read_video` gives. They come through a pipe, so ffmpeg cannot outlive this process."""
    if count := sum(1 for _ in islice(read_video(path, "-vf", "scale=32:32"), at_most)):
        return count
    raise InputError(f"{path} holds no frames")


def write_image(path: Path, frame: Array) -> None:
    with files.whole(path) as scratch:
        Image.fromarray(frame).save(scratch, quality=88)


def _in_eight_bits(image: Image.Image) -> Image.Image:
    """Pillow scales deep colour itself, but would clip deep grey at 255."""
    if not image.mode.startswith(("I", "F")):
        return image
    grey = np.asarray(image) / (1 if image.mode == "F" else 2**16 - 1)
    if not ((grey >= 0) & (grey <= 1)).all():
        raise OSError("its grey levels fit neither 16 bits nor the range 0 to 1; save it with 8 or 16 bits")
    return Image.fromarray(np.round(255 * grey).astype(np.uint8))


def read_image(path: Path) -> Array:
    """Return a picture as a frame, turned upright and with its transparent parts on white."""
    try:
        with Image.open(path) as opened:
            image = _in_eight_bits(ImageOps.exif_transpose(opened)).convert("RGBA")
    except (OSError, Image.DecompressionBombError) as error:
        raise InputError(f"cannot read {path} as an image: {error}") from error
    return np.asarray(Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("RGB"))


def soften(frame: Array) -> Array:
    """Blur a frame slightly. Without that, CLIP's score jumps about as an edge crosses the grid of pixels."""
    return np.array(Image.fromarray(frame).filter(ImageFilter.GaussianBlur(0.8)))


def strip(frames: Iterable[Array]) -> Array:
    """Join frames side by side, at the height of the first."""
    images = [Image.fromarray(frame) for frame in frames]
    height = images[0].height
    return np.concatenate([np.asarray(i.resize((i.width * height // i.height, height))) for i in images], axis=1)
