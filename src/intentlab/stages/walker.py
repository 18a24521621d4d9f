"""Train the built-in agent."""

from intentlab.agents.walker_training.trainer import Recipe, train
from intentlab.stages.context import Context


def train_walker(job: Context) -> None:
    train(Recipe(**job.params), job.checkpoint).export(job.out, command="snakemake walker")
