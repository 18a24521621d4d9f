"""One prompt's scores of an audit's episodes and segments, and the files that hold them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from intentlab import files
from intentlab.arrays import Array
from intentlab.vision.video import strip, write_image

UNRELATED = "unrelated: "
EXTREMES = ("highest", "lowest")


@dataclass(frozen=True)
class ScoredPrompt:
    """What was scored, and what only its single frames could show."""

    subject: str
    prompt: str
    label: str  # the prompt with its contrast, baseline and templates
    window: int
    markov_window: int
    markov_gap: float | None
    highest: list[int]  # rows of the segments' frames
    lowest: list[int]


@dataclass(frozen=True)
class PromptScores:
    """Both tables have the columns `length`, `true` and `inferred`. `segments` adds the unrelated prompts."""

    about: ScoredPrompt
    episodes: pd.DataFrame
    segments: pd.DataFrame

    @property
    def bank(self) -> Array:
        """The scores of the unrelated prompts (segments, prompts)."""
        return self.segments.filter(regex=f"^{UNRELATED}").to_numpy(np.float64)


def write_strip(path: Path, frame: Callable[[int], Array], rows: Sequence[int]) -> None:
    write_image(path, strip(map(frame, rows)))


def write_scores(scores: PromptScores, frame: Callable[[int], Array], folder: Path) -> None:
    """Write `scores.csv`, `prompt.json`, and the frames that the prompt scores highest and lowest."""
    table = pd.concat({"episode": scores.episodes, "segment": scores.segments}, names=["kind", "number"])
    files.write_text(folder / "scores.csv", table.to_csv(lineterminator="\n"))
    files.write_json(folder / "prompt.json", scores.about)
    for end in EXTREMES:
        write_strip(folder / f"{end}.jpg", frame, getattr(scores.about, end))


def read_scores(folder: Path) -> PromptScores:
    table = pd.read_csv(folder / "scores.csv", index_col=["kind", "number"])
    episodes = table.loc["episode", ["length", "true", "inferred"]]
    return PromptScores(files.read_as(folder / "prompt.json", ScoredPrompt), episodes, table.loc["segment"])


def extreme_path(folder: Path, end: str, number: int) -> Path:
    """Return where an audit keeps the frames that its prompt of that number scores `highest` or `lowest`."""
    return folder / f"{end}-{number}.jpg"


def copy_extremes(folders: Sequence[Path], out: Path) -> None:
    """Gather the frames that `write_scores` left in each prompt's folder."""
    for number, folder in enumerate(folders):
        for end in EXTREMES:
            files.write_bytes(extreme_path(out, end, number), (folder / f"{end}.jpg").read_bytes())
