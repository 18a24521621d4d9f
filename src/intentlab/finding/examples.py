"""Frames whose true score is known: from an environment, or marked good and bad by the user."""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from intentlab import files, progress
from intentlab.arrays import Array
from intentlab.auditing.collect import erratic_teacher, find_teacher, replayer
from intentlab.auditing.recordings import VIDEO_SUFFIXES, sample_video
from intentlab.envs.episodes import play
from intentlab.envs.exploring import exploring_horizon
from intentlab.envs.make import make_state_env
from intentlab.errors import InputError
from intentlab.settings.auditing import Collection
from intentlab.settings.finding import Search
from intentlab.settings.frames import Window
from intentlab.training.labels import label, playing_horizon, spread_over_play, spread_rows
from intentlab.vision.protocol import Encoder
from intentlab.vision.video import count_frames, read_image

# For each frame that is spread over play: the frames from two best shares of all steps, and the teacher's steps.
GOOD_FRAMES, TEACHER_STEPS = {0.5: 1 / 4, 0.025: 1 / 12}, 10
MIN_MARKED, MAX_MARKED, CLIP_SAMPLES, MAX_CLIP_FRAMES = 4, 2000, 8, 10_000


@dataclass(frozen=True)
class Examples:
    embeddings: Array  # (n, d)
    truths: Array  # (n,)
    choosing: Array  # (n,), true where an example is for choosing a reward, and false where it is for confirming it
    picture: Callable[[int], Array]


def _dealt(groups: Array, merit: Array, seed: int) -> Array:
    """Put whole groups in one half or the other, in pairs of like `merit`, so that each half gets some of the best."""
    random, names = np.random.default_rng(seed), np.unique(groups)
    order = names[np.lexsort((random.random(len(names)), [-merit[groups == name].sum() for name in names]))]
    first = random.integers(2, size=len(order))[np.arange(len(order)) // 2] == np.arange(len(order)) % 2
    return np.isin(groups, order[first])


def played_examples(env_name: str, truth: str | None, encoder: Encoder, exposure: int, search: Search) -> Examples:
    """Encode frames that are spread over all that play reaches, and a third as many over the best of it.

    The first are those that a surrogate starts from, so training finds them in the cache. They show where else a
    reward might peak. No episode has frames in both halves.
    """
    random, length = np.random.default_rng([search.seed, 2]), exploring_horizon(env_name)
    horizon = playing_horizon(env_name, search.terminate)

    with closing(make_state_env(env_name, horizon, truth=truth, exposure=exposure)) as env:
        episodes, rows = spread_over_play(env, env_name, search.terminate, search.frames)
        teacher = find_teacher(env_name, truth, Collection.teacher_rounds, random)
        for seed in random.integers(2**31, size=TEACHER_STEPS * search.frames // length).tolist():
            episodes.append(play(env, erratic_teacher(env, teacher, seed, random), seed, length))
        # A picture's truth is the mean over the steps that it spans.
        spans = [np.convolve(episode.rewards, np.ones(exposure))[: len(episode)] / exposure for episode in episodes]
        truths, scenes = np.concatenate(spans), np.concatenate([episode.scenes for episode in episodes])
        possible = np.concatenate([episode.upright for episode in episodes]) | (not search.terminate)
        if np.ptp(truths[possible]) == 0:
            raise InputError(
                f"the true reward of {env_name} was the same at every step, so it cannot choose among sentences; "
                "give a truth of your own, or mark examples as good and bad"
            )
        for share, count in GOOD_FRAMES.items():
            good = np.flatnonzero((truths >= np.quantile(truths, 1 - share)) & (truths > truths.min()))
            rows = np.union1d(rows, good[spread_rows(env, scenes[good], round(count * search.frames))])
        rows = rows[possible[rows]]
        embeddings = label(env, episodes, rows, encoder).embeddings
    groups = np.repeat(np.arange(len(episodes)), list(map(len, episodes)))[rows]
    picture = replayer(env_name, horizon, exposure, episodes, rows)
    return Examples(embeddings, truths[rows], _dealt(groups, np.isin(rows, good), search.seed), picture)


def marked_files(good: Sequence[str | Path], bad: Sequence[str | Path]) -> dict[Path, bool]:
    """Return whether each picture or clip is good. A folder stands for those in it, and copies of a file count once."""
    suffixes = (*VIDEO_SUFFIXES, *Image.registered_extensions())
    marks: dict[str, tuple[Path, bool]] = {}
    for name, is_good, given in (("good", True, good), ("bad", False, bad)):
        paths: list[Path] = []
        for path in map(Path, given):
            if not path.exists():
                raise InputError(f"there is no file or folder {path}")
            inside = [p for p in sorted(path.rglob("[!.]*")) if p.is_file() and p.name.lower().endswith(suffixes)]
            paths += inside if path.is_dir() else [path]
        if len(paths) > MAX_MARKED:
            raise InputError(f"{len(paths)} examples are marked {name}, and the limit is {MAX_MARKED}")
        for path in paths:
            if (first := marks.setdefault(files.sha256(path), (path, is_good)))[1] != is_good:
                raise InputError(f"{first[0]} is marked good, and the same file is marked bad as {path}")
        if (count := sum(mark == is_good for _, mark in marks.values())) < MIN_MARKED:
            raise InputError(f"{count} different examples are marked {name}; at least {MIN_MARKED} are needed")
    return dict(marks.values())


def marked_examples(marks: dict[Path, bool], encoder: Encoder, window: Window, seed: int) -> Examples:
    """Encode marked files, with a truth of 1 if good and 0 if bad.

    A clip counts once, as the mean of a sample of its frames.
    """

    def pictures(path: Path) -> list[Array]:
        if not path.name.lower().endswith(VIDEO_SUFFIXES):
            return [read_image(path)]
        if (length := count_frames(path, MAX_CLIP_FRAMES + 1)) > MAX_CLIP_FRAMES:
            raise InputError(f"{path} has over {MAX_CLIP_FRAMES:,} frames; cut it to the part that is good or bad")
        return [frames[-1] for frames in sample_video(path, length, CLIP_SAMPLES, window)]

    embeddings = []
    for path in progress.shown(marks, "encoding examples"):
        frames = pictures(path)
        try:
            embeddings.append(encoder.frames(frames).mean(axis=0))
        except InputError as error:
            raise InputError(f"{path}: {error}") from error
    truths = np.array(list(marks.values()), float)
    choosing = _dealt(np.arange(len(marks)), truths, seed)
    return Examples(np.array(embeddings), truths, choosing, lambda row: pictures(list(marks)[row])[-1])
