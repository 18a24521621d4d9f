"""Users' own videos as evidence."""

import posixpath
import sys
import unicodedata
import warnings
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

import numpy as np

from intentlab import progress
from intentlab.arrays import Array
from intentlab.auditing.evidence import EncodedTrajectories, Evidence
from intentlab.csv_input import read_sheet
from intentlab.errors import InputError, suggestion
from intentlab.settings.auditing import Sampling
from intentlab.settings.frames import Window
from intentlab.vision.protocol import Encoder
from intentlab.vision.video import count_frames, read_video
from intentlab.vision.views import exposure, exposure_members

MIN_VIDEOS, MAX_VIDEOS, MAX_FRAMES = 10, 1000, 200_000
FRAMES_A_SECOND, MAX_SPANS = 15, 32
VIDEO_SUFFIXES = (".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".gif", ".mpg", ".mpeg", ".ogv", ".wmv", ".flv")


def _plain(name: str) -> str:
    """Return a path without the differences that Windows, macOS and letter case make."""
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
        """Return the files that a name fits best: as written, respelt, from above the folder, or less a subfolder."""
        if name in self._exact:
            return [name]
        spelling = _plain(name)
        below = f"/{spelling}".rpartition(self._prefix)[2]
        return self._by_path[spelling] or self._by_path[below] or self._by_file_name[spelling]


def read_returns(folder: Path, table: Path) -> dict[Path, float]:
    """Return each video's true return, from the columns `video` and `return`."""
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
    if unlisted := [name for name in present.videos if folder / name not in returns]:
        some = ", ".join(unlisted[:3]) + ", …" * (len(unlisted) > 3)
        warnings.warn(f"{table} has no row for {len(unlisted)} of the videos, which are left out: {some}", stacklevel=2)
    return dict(sorted(returns.items()))


def table_of(folder: Path, given: str | Path | None) -> Path | None:
    """Return the table of returns, or None. Another CSV in the folder was probably meant as one, so that is refused."""
    if given is not None or (folder / "returns.csv").exists():
        return Path(given or folder / "returns.csv")
    if others := sorted(folder.glob("*.[cC][sS][vV]")):
        raise InputError(f"{folder} has no returns.csv; name {others[0].name} with --returns, or move it away")
    return None


def list_videos(folder: Path) -> dict[Path, float]:
    """Return the videos in a folder that has no table of returns, each with NaN for its return."""
    if not MIN_VIDEOS <= len(names := _Listing(folder).videos) <= MAX_VIDEOS:
        raise InputError(f"{folder} holds {len(names)} videos; an audit takes {MIN_VIDEOS} to {MAX_VIDEOS}")
    return {folder / name: np.nan for name in names}


def _evenly(length: int, count: int) -> Array:
    """Return the middles of `count` equal parts of a video, or all of its frames if it has fewer."""
    return ((np.arange(count := min(count, length)) + 0.5) * length / count).astype(int)


def sample_video(path: Path, length: int, count: int, window: Window) -> Iterator[list[Array]]:
    """Return the pictures of the windows that end at `count` evenly spaced frames, of a video that has `length`."""
    wanted, recent = set(_evenly(length, count).tolist()), deque[Array](maxlen=window.size)
    # ffmpeg converts only the spans that are needed. It takes few terms, so many windows make one span.
    spans = [(max(end - window.size + 1, 0), end) for end in wanted] if len(wanted) <= MAX_SPANS else [(0, length)]
    chosen = "+".join(f"between(n,{first},{last})" for first, last in spans)
    steps = sorted({step for first, last in spans for step in range(first, last + 1)})
    for step, frame in zip(steps, read_video(path, "-vf", f"select='{chosen}'"), strict=False):
        recent.append(frame)
        if step in wanted:
            yield [exposure(exposure_members(recent))] if window.exposed > 1 else list(recent)


def _encode(path: Path, windows: Iterable[list[Array]], clip: Encoder) -> list[Array]:
    sizes: list[int] = []

    def frames() -> Iterator[Array]:
        for window in windows:
            sizes.append(len(window))
            yield from window

    try:
        return np.split(clip.frames(frames()), np.cumsum(sizes)[:-1])
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def gather(folder: Path, returns: dict[Path, float], clip: Encoder, window: Window, sampling: Sampling) -> Evidence:
    """Score a sample of each video. For the controlled metric, each gives as many frames as the shortest does."""
    lengths: list[int] = []
    for path in progress.shown(returns, "counting frames"):
        lengths.append(count_frames(path, MAX_FRAMES + 1))
        if sum(lengths) > MAX_FRAMES:
            raise InputError(f"the videos hold over {MAX_FRAMES} frames, which is the limit")
    paths, steps, counts = list(returns), np.array(lengths), np.minimum(lengths, sampling.frames)
    print(
        f"Encoding up to {counts.sum() * window.pooled:,} of the {steps.sum():,} frames in {len(paths)} videos. "
        f"ViT-B/32 takes about a second for {FRAMES_A_SECOND} on one core; --frames sets how many a video gives.",
        file=sys.stderr,
    )
    encoded = [
        _encode(path, sample_video(path, length, sampling.frames, window), clip)
        for path, length in zip(progress.shown(paths, "encoding videos"), lengths, strict=True)
    ]
    kept, truths = [_evenly(count, counts.min()) for count in counts], np.array(list(returns.values()))

    def trajectories(videos: list[list[Array]], truths: Array, steps: Array | None) -> EncodedTrajectories:
        samples = [sample for video in videos for sample in video]
        latest = np.array([sample[-1] for sample in samples])
        return EncodedTrajectories(latest, np.array(list(map(len, videos))), truths, samples=samples, steps=steps)

    def frame(row: int) -> Array:
        video, at = divmod(row, counts.min())
        return next(islice(sample_video(paths[video], lengths[video], sampling.frames, window), kept[video][at], None))[
            -1
        ]

    rates = np.array([float(f"{rate:.12g}") for rate in truths / steps])  # equal rates must tie exactly
    segments = [[video[at] for at in rows] for video, rows in zip(encoded, kept, strict=True)]
    controlled = trajectories(segments, truths if sampling.compare == "total" else rates, None)
    return Evidence(str(folder), trajectories(encoded, truths, steps), controlled, frame, window.exposed)
