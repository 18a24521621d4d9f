"""Collect, encode, score and judge."""

from pathlib import Path
from typing import Literal

from intentlab import files
from intentlab.auditing.audit import score_prompts
from intentlab.auditing.collect import Trajectories, evidence, graded_segments, random_episodes
from intentlab.auditing.ranking import judge_prompts
from intentlab.auditing.scores import copy_extremes, read_scores, write_scores
from intentlab.settings.auditing import AuditSettings, Collection
from intentlab.settings.encoders import ClipSettings
from intentlab.settings.frames import FrameSource
from intentlab.steps.encoders import Models, open_encoder
from intentlab.vision.views import viewed


def collect(
    trajectories: Path, env: FrameSource, kind: Literal["episodes", "segments"], collection: Collection
) -> None:
    gather = random_episodes if kind == "episodes" else graded_segments
    files.write_arrays(trajectories, gather(env.env, collection, env.truth, env.exposure).as_arrays())


def encode(trajectories: Path, embeddings: Path, env: FrameSource, clip: ClipSettings) -> Models:
    encoder, models = open_encoder(clip, env.clip)
    encoded = Trajectories.from_arrays(files.read_arrays(trajectories)).encode(env.env, viewed(encoder, env.view))
    files.write_arrays(embeddings, {"embeddings": encoded})
    return models


def score(
    trajectories: list[Path],
    embeddings: list[Path],
    out: Path,
    audit: AuditSettings,
    env: FrameSource,
    clip: ClipSettings,
) -> None:
    episodes, segments = (Trajectories.from_arrays(files.read_arrays(path)) for path in trajectories)
    whole, cut = (files.read_arrays(path)["embeddings"] for path in embeddings)
    found = evidence(audit.env, episodes.encoded(whole), segments, cut).seen_in(env.view)
    (scores,) = score_prompts(found, audit.prompts, open_encoder(clip, env.clip)[0], audit.frames.pooled)
    write_scores(scores, found.frame, out)


def monotonicity(scores: list[Path], result: Path) -> None:
    folders = [path.parent for path in scores]
    files.write_json(result, judge_prompts(list(map(read_scores, folders))))
    copy_extremes(folders, result.parent)
