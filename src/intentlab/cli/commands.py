"""The list of commands, and the reading of a command line."""

import argparse
from collections.abc import Sequence
from typing import Any, NoReturn

from intentlab.errors import InputError, unknown

# For each command, the module of `cli` that has a function of its name, and its line in the help.
COMMANDS = {
    "tasks": ("listing", "list an agent's tasks, and the forms of their names"),
    "rollout": ("steering", "run a goal or a saved edit, and score it under every task"),
    "edit": ("steering", "remove unwanted behaviour from a goal, with no retraining"),
    "tune": ("steering", "search for a task vector that earns more of a goal's reward"),
    "pretrain": ("pretraining", "train a zero-shot agent for a MuJoCo body"),
    "tables": ("listing", "the IIP paper's tables and counts from a CSV of edits"),
    "find": ("finding", "search sentences for a reward, and confirm it on held-out frames"),
    "audit": ("rewards", "is a sentence, scored by CLIP, a real reward?"),
    "train": ("rewards", "train on a sentence or a found reward, and say whether it beat its controls"),
    "why": ("study", "trace a table or figure back to its parameters and weights"),
    "verify": ("study", "name every result that is stale, missing or altered"),
    "init": ("study", "lay out a new study"),
    "upgrade": ("study", "replace a study's workflow files with this version's"),
    "stages": ("study", "write DVC's stages for a preset's parts, and each part's key"),
    "doctor": ("doctor", "check rendering, models, optional packages and disk space"),
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see `{self.prog} --help`)")

    def _check_value(self, action: argparse.Action, value: Any) -> None:
        if action.choices is not None and value not in action.choices:
            raise unknown(action.dest, value, action.choices)


def parse(argv: Sequence[str]) -> argparse.Namespace:
    top = _Parser(prog="intentlab", description="Edit zero-shot agents, audit CLIP rewards and steer in words.")
    subparsers, commands = top.add_subparsers(dest="command", required=True, metavar="COMMAND"), {}
    for name, (module, summary) in COMMANDS.items():
        commands[name] = command = subparsers.add_parser(name, help=summary, description=summary)
        command.add_argument("--json", action="store_true", help="print one JSON object")
        command.set_defaults(module=module)
    if set(argv) & set(COMMANDS):  # the options import pydantic, which a bare `--help` need not wait for
        from intentlab.cli.arguments import add_options

        add_options(commands)
    return top.parse_args(argv)
