"""Label frames and train."""

from dataclasses import replace
from pathlib import Path
from typing import Literal

from intentlab import files
from intentlab.settings.encoders import ClipSettings
from intentlab.settings.frames import FrameSource
from intentlab.steps.encoders import Models, open_encoder
from intentlab.training.labels import Labels, first_labels
from intentlab.training.spec import Run
from intentlab.training.train import train_run
from intentlab.vision.views import viewed


def label(
    labels: Path, env: FrameSource, ending: Literal["failure", "horizon"], first: int, clip: ClipSettings
) -> Models:
    encoder, models = open_encoder(clip, env.clip)
    found = first_labels(env.env, ending == "failure", first, viewed(encoder, env.view), env.exposure)
    files.write_arrays(labels, vars(found))
    return models


def train(labels: Path | None, result: Path, checkpoint: Path, run: Run, seed: int, clip: ClipSettings) -> Models:
    encoder, models = open_encoder(clip, run.source.clip)
    first = Labels(**files.read_arrays(labels)) if labels else None
    files.write_json(result, train_run(replace(run, seed=seed), encoder, result.parent, first, checkpoint))
    return models


def train_control(result: Path, checkpoint: Path, run: Run, seed: int) -> None:
    unused, _ = open_encoder(ClipSettings())  # it loads only when something is encoded
    files.write_json(result, train_run(replace(run, seed=seed), unused, result.parent, None, checkpoint))
