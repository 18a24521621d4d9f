"""`pretrain`."""

import shlex
from argparse import Namespace
from typing import Any

from pydantic import TypeAdapter, ValidationError

from intentlab import files
from intentlab.api import pretraining
from intentlab.cli.answer import Answer
from intentlab.cli.arguments import given
from intentlab.errors import InputError
from intentlab.settings.base import explain
from intentlab.settings.pretraining import LARGE, Recipe


def _recipe(options: Namespace) -> Recipe:
    changes: dict[str, Any] = (LARGE if options.large else {}) | given(options, "updates", "seed")
    for name, equals, value in (setting.partition("=") for setting in options.set):
        if not equals:
            raise InputError(f"--set takes NAME=VALUE, such as width=512, and not {name!r}")
        changes[name.strip()] = value
    try:
        return TypeAdapter(Recipe).validate_python(changes)
    except ValidationError as error:
        raise InputError(explain(error, Recipe)) from error


def pretrain(options: Namespace) -> Answer:
    agent = pretraining.pretrain(options.body, out=options.out, recipe=_recipe(options))
    described, tasks = files.read_json(agent.folder / "agent.json"), agent.tasks.standard
    took = described["training"]
    plugins = [word for file in options.plugin or () for word in ("--plugin", file)]
    first = ["intentlab", "rollout", *tasks[:1], "--agent", str(agent.folder), *plugins]
    lines = [
        f"Trained an agent for {agent.body.name}: {took['updates']:,} updates in {took['core_seconds'] / 60:.0f} "
        f"core-minutes. Its recipe is in {agent.folder / 'agent.json'}.",
        f"Try it: {shlex.join(first)}"
        if tasks
        else f"It has no named tasks, so try it in Python: intentlab.rollout(REWARD, agent={str(agent.folder)!r})",
    ]
    return Answer({"agent": agent.folder, "identity": agent.identity} | described, lines)
