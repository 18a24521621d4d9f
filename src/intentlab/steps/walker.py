"""Train the built-in walker."""

from pathlib import Path

from intentlab.bodies.walker.body import Walker
from intentlab.pretraining.runs import train
from intentlab.settings.pretraining import Recipe


def train_walker(out: Path, checkpoint: Path, walker_training: Recipe) -> None:
    train(Walker(), walker_training, out, checkpoint)
