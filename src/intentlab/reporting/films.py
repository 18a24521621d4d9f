"""Videos and filmstrips of episodes, side by side."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from intentlab import files
from intentlab.arrays import Array
from intentlab.bodies.base import Body
from intentlab.goals.portraits import Studio
from intentlab.vision.video import strip, write_image, write_video

STRIP_FRAMES, ANIMATION_SECONDS = 7, 5


def _labelled(frame: Array, label: str) -> Array:
    image = Image.fromarray(frame)
    ImageDraw.Draw(image).text((6, 4), label, fill="#222", font=ImageFont.load_default(max(11, image.width // 16)))
    return np.asarray(image)


class Projector:
    """Takes episodes as qpos (steps, nq) by label. The last few are remembered, since panels often repeat."""

    def __init__(self, body: Body, size: int = 256, stride: int = 2) -> None:
        self._studio, self._stride, self._rate = Studio(body, size), stride, 1 / (stride * body.control_step)
        self._recent: dict[bytes, list[Array]] = {}

    def _panels(self, episodes: Mapping[str, Array]) -> list[list[Array]]:
        shown = {qpos.tobytes(): qpos[:: self._stride] for qpos in episodes.values()}
        self._recent = {key: self._recent.get(key) or self._studio.film(qpos) for key, qpos in shown.items()}
        return [[_labelled(f, label) for f in self._recent[qpos.tobytes()]] for label, qpos in episodes.items()]

    def video(self, path: Path, episodes: Mapping[str, Array]) -> None:
        write_video(path, list(map(strip, zip(*self._panels(episodes), strict=True))), self._rate)

    def filmstrip(self, path: Path, episodes: Mapping[str, Array]) -> None:
        panels = self._panels(episodes)
        moments = np.linspace(0, len(panels[0]) - 1, STRIP_FRAMES).astype(int)
        write_image(path, np.concatenate([strip(panel[at] for at in moments) for panel in panels]))

    def animation(self, path: Path, episodes: Mapping[str, Array]) -> None:
        frames = list(map(strip, zip(*self._panels(episodes), strict=True)))[: int(ANIMATION_SECONDS * self._rate)]
        palette = Image.fromarray(strip(frames[::8])).quantize(64)
        first, *rest = (Image.fromarray(f).quantize(palette=palette, dither=Image.Dither.NONE) for f in frames)
        with files.whole(path) as scratch:
            first.save(scratch, save_all=True, append_images=rest, duration=round(1000 / self._rate), loop=0)
