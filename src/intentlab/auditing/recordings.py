"""Users' own videos as evidence."""

from itertools import islice
from pathlib import Path

import numpy as np

from intentlab import progress
from intentlab.arrays import Array
from intentlab.auditing.evidence import Evidence, Footage
from intentlab.csv_input import read_sheet
from intentlab.errors import InputError, nearest
from intentlab.vision.encoder import Clip
from intentlab.vision.video import count_frames, read_video

MIN_VIDEOS, MAX_VIDEOS, MAX_FRAMES = 10, 1000, 200_000
SEGMENT_LENGTH = 32


def read_returns(folder: Path, table: Path) -> dict[Path, float]:
    """Each video's true return, from the columns `video` and `return`."""
    sheet = read_sheet(table, ["video", "return"])
    present = sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())
    returns: dict[Path, float] = {}
    for row, (name, value) in enumerate(zip(sheet.texts("video"), sheet.numbers(["return"])["return"], strict=True)):
        if name not in present:
            hint = f"; the nearest file is {nearest(name, present)!r}" if present else ""
            raise sheet.fault(row, "video", f"is not in {folder}{hint}")
        if folder / name in returns:
            raise sheet.fault(row, "video", "is listed twice")
        returns[folder / name] = value
    if not MIN_VIDEOS <= len(returns) <= MAX_VIDEOS:
        raise InputError(f"{table} lists {len(returns)} videos; an audit takes {MIN_VIDEOS} to {MAX_VIDEOS}")
    return dict(sorted(returns.items()))


def gather(folder: Path, table: Path, clip: Clip) -> Evidence:
    """For the controlled metric each video gives the same number of frames, and its return a frame."""
    returns, total = read_returns(folder, table), 0
    for path in returns:
        if (total := total + count_frames(path)) > MAX_FRAMES:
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
