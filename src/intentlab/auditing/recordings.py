"""Users' own videos as evidence."""

import posixpath
import unicodedata
from collections import defaultdict
from itertools import islice
from pathlib import Path

import numpy as np

from intentlab import progress
from intentlab.arrays import Array
from intentlab.auditing.evidence import Evidence, Footage
from intentlab.csv_input import read_sheet
from intentlab.errors import InputError, suggestion
from intentlab.vision.protocol import Encoder
from intentlab.vision.video import count_frames, read_video

MIN_VIDEOS, MAX_VIDEOS, MAX_FRAMES = 10, 1000, 200_000
SEGMENT_LENGTH = 32
VIDEO_SUFFIXES = (".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".gif", ".mpg", ".mpeg", ".ogv", ".wmv", ".flv")


def _plain(name: str) -> str:
    """A path without the differences that Windows, macOS and letter case make."""
    return posixpath.normpath(unicodedata.normalize("NFKC", name).replace("\\", "/")).casefold()


class _Listing:
    """The files under a folder, by every way of writing their names."""

    def __init__(self, folder: Path) -> None:
        names = sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())
        self.videos = [name for name in names if name.lower().endswith(VIDEO_SUFFIXES)]
        self._exact, self._prefix = set(names), f"/{_plain(folder.resolve().name)}/"
        self._by_path: dict[str, list[str]] = defaultdict(list)
        self._by_file_name: dict[str, list[str]] = defaultdict(list)
        spelt = [(_plain(name), name) for name in names]
        for spelling, name in spelt + [(posixpath.splitext(_plain(name))[0], name) for name in self.videos]:
            self._by_path[spelling].append(name)
            self._by_file_name[posixpath.basename(spelling)].append(name)

    def meant_by(self, name: str) -> list[str]:
        """The files that fit best: as written, respelt, written from above the folder, or without their subfolder."""
        if name in self._exact:
            return [name]
        spelling = _plain(name)
        below = f"/{spelling}".rpartition(self._prefix)[2]
        return self._by_path[spelling] or self._by_path[below] or self._by_file_name[spelling]


def read_returns(folder: Path, table: Path) -> dict[Path, float]:
    """Each video's true return, from the columns `video` and `return`."""
    sheet = read_sheet(table, ["video", "return"])
    present = _Listing(folder)
    returns: dict[Path, float] = {}
    for row, (name, value) in enumerate(zip(sheet.texts("video"), sheet.numbers(["return"])["return"], strict=True)):
        if not (found := present.meant_by(name)):
            raise sheet.fault(row, "video", f"is not in {folder}; {suggestion(name, present.videos)}")
        if len(found) > 1:
            raise sheet.fault(row, "video", f"could be {found[0]!r} or {found[1]!r}; write the name in full")
        if folder / found[0] in returns:
            raise sheet.fault(row, "video", "is listed twice")
        returns[folder / found[0]] = value
    if not MIN_VIDEOS <= len(returns) <= MAX_VIDEOS:
        raise InputError(f"{table} lists {len(returns)} videos; an audit takes {MIN_VIDEOS} to {MAX_VIDEOS}")
    return dict(sorted(returns.items()))


def gather(folder: Path, table: Path, clip: Encoder) -> Evidence:
    """For the controlled metric each video gives the same number of frames, and its return a frame."""
    returns, total = read_returns(folder, table), 0
    for path in returns:
        if (total := total + count_frames(path, MAX_FRAMES + 1)) > MAX_FRAMES:
            raise InputError(f"the videos hold over {MAX_FRAMES} frames, which is the limit")
    embeddings = []
    for path in progress.shown(returns, "encoding videos"):
        try:
            embeddings.append(clip.frames(read_video(path)))
        except InputError as error:
            raise InputError(f"{path}: {error}") from error
    lengths, truths = np.array([len(e) for e in embeddings]), np.array(list(returns.values()))
    length = min(SEGMENT_LENGTH, int(lengths.min()))
    steps = [((np.arange(length) + 0.5) * count / length).astype(int) for count in lengths]
    segments = np.concatenate([e[rows] for e, rows in zip(embeddings, steps, strict=True)])

    def frame(row: int) -> Array:
        video, at = divmod(row, length)
        return next(islice(read_video(list(returns)[video]), steps[video][at], None))

    published = Footage(np.concatenate(embeddings), lengths, truths)
    rates = np.array([float(f"{rate:.12g}") for rate in truths / lengths])  # equal rates must tie exactly
    return Evidence(str(folder), published, Footage(segments, np.full(len(lengths), length), rates), frame)
