"""Videos and filmstrips of stored episodes, side by side, and the files that an edit leaves."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from intentlab import files
from intentlab.agents.episodes import Episodes
from intentlab.arrays import Array
from intentlab.bodies.base import Body
from intentlab.bodies.biped.body import Biped
from intentlab.editing.edit import Edit
from intentlab.editing.saved import save_edit
from intentlab.goals.resolve import Goals
from intentlab.goals.understanding import Understanding
from intentlab.vision.video import strip, write_image, write_video

STRIP_FRAMES, ANIMATION_SECONDS = 7, 5
STRIDE_STEPS = 300  # a longer episode gets a longer stride, and so no more frames than one of this length


def _labelled(frames: Sequence[Array], label: str) -> Array:
    """Return the frames as one array (frames, height, width, 3), with the label in the corner of each."""
    labelled = np.array(frames)
    _, height, width, _ = labelled.shape
    stamp, font = Image.new("RGBA", (width, height), "#f4f4f400"), ImageFont.load_default(max(11, height // 16))
    ImageDraw.Draw(stamp).text((6, 4), label, fill="#222", font=font, stroke_width=2, stroke_fill="#f4f4f4")
    rows, columns = np.nonzero(np.asarray(stamp)[..., 3])
    ink = np.asarray(stamp)[rows, columns]
    opacity = ink[:, 3:] / 255
    labelled[:, rows, columns] = np.rint(opacity * ink[:, :3] + (1 - opacity) * labelled[:, rows, columns])
    return labelled


class Projector:
    """Films episodes side by side, in one labelled panel for the first of each label's episodes.

    The panels of the last film are remembered, because the next one often repeats some of them.
    """

    def __init__(self, body: Body, size: int = 256, stride: int = 2) -> None:
        self._body, self.size, self._stride = body, size, stride
        self._recent: dict[bytes, list[Array]] = {}

    def _panels(self, episodes: Mapping[str, Episodes]) -> tuple[list[Array], float]:
        """Return each label's frames, and how many of them make a second."""
        longest = max(1, *(int(one.lengths[0]) for one in episodes.values()))
        stride = min(self._stride * -(-longest // STRIDE_STEPS), longest)
        steps, panels = np.arange(0, longest, stride), []
        shown: dict[bytes, list[Array]] = {}
        for label, one in episodes.items():
            key = hashlib.sha256(b"".join(p.tobytes() for p in (steps, *one.states[0].known.values()))).digest()
            shown[key] = shown.get(key) or self._recent.get(key) or one.frames(0, steps, self.size)
            panels.append(_labelled(shown[key], label))
        self._recent = shown
        return panels, 1 / (stride * self._body.control_step)

    def video(self, path: Path, episodes: Mapping[str, Episodes]) -> None:
        panels, rate = self._panels(episodes)
        write_video(path, list(np.concatenate(panels, axis=2)), rate)

    def filmstrip(self, path: Path, episodes: Mapping[str, Episodes]) -> None:
        panels, _ = self._panels(episodes)
        moments = np.linspace(0, len(panels[0]) - 1, STRIP_FRAMES).astype(int)
        write_image(path, np.concatenate([strip(panel[at] for at in moments) for panel in panels]))

    def animation(self, path: Path, episodes: Mapping[str, Episodes]) -> None:
        panels, rate = self._panels(episodes)
        frames = np.concatenate(panels, axis=2)[: max(1, int(ANIMATION_SECONDS * rate))]
        palette = Image.fromarray(strip(frames[::8])).quantize(64)
        first, *rest = (Image.fromarray(f).quantize(palette=palette, dither=Image.Dither.NONE) for f in frames)
        with files.whole(path) as scratch:
            first.save(scratch, save_all=True, append_images=rest, duration=round(1000 / rate), loop=0)


def _best_frames(goals: Goals, understanding: Understanding) -> list[Array]:
    if understanding.best_poses:
        return list(map(goals.words.picture, understanding.best_poses))
    if not (understanding.reading and isinstance(body := goals.agent.body, Biped)):
        return []
    best = [goals.best_states(stage[0]).qpos for stage in goals.request(understanding.reading).stages]
    return [body.picture(pose) for poses in best for pose in poses[: -(-len(poses) // len(best))]]


def write_understood(goals: Goals, understood: Iterable[Understanding], folder: Path) -> None:
    """Write `understood-N.jpg` for each sentence or image: the poses that fit it best, if they can be drawn."""
    for number, understanding in enumerate(understood):
        if frames := _best_frames(goals, understanding):
            write_image(folder / f"understood-{number}.jpg", strip(frames))


def write_edit(edit: Edit, goals: Goals, folder: Path, projector: Projector | None, animation: bool = False) -> None:
    """Write `edit.json` and, with a projector and a body that renders, pictures of the first evaluation seed."""
    save_edit(edit, folder / "edit.json")
    if projector and goals.agent.body.renders:
        episodes = {"before": edit.before, "after": edit.after}
        projector.video(folder / "video.mp4", episodes)
        projector.filmstrip(folder / "filmstrip.jpg", episodes)
        if animation:
            projector.animation(folder / "animation.gif", episodes)
        write_understood(goals, edit.understood.values(), folder)
