"""Train the built-in agent."""

from pathlib import Path

from intentlab.agents.walker_training.trainer import Recipe, train
from intentlab.settings.editing import WalkerTraining


def train_walker(out: Path, checkpoint: Path, walker_training: WalkerTraining) -> None:
    train(Recipe(**vars(walker_training)), checkpoint).export(out, command="snakemake walker")
