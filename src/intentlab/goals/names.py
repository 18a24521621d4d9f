"""The kinds of goal, and how their names tell them apart."""

import os
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from intentlab import files
from intentlab.errors import InputError
from intentlab.settings.rewards import check_prompt
from intentlab.tasks.functions import as_task
from intentlab.tasks.names import Tasks
from intentlab.tasks.plans import LOOKS, parse_plan
from intentlab.tasks.task import Task

TEXT, IMAGE = "text:", "image:"
GivenGoal = str | Task | Callable  # a name, a task, or a reward function


def is_visual(name: str) -> bool:
    """Whether a name is a sentence or an image, or holds one."""
    return name.startswith((TEXT, IMAGE)) or LOOKS in name


def sentence(name: str) -> str:
    return name.removeprefix(TEXT).removeprefix(LOOKS)


def parts(tasks: Tasks, name: str) -> list[str]:
    """The single goals in a name. A `text:` or `image:` takes all that follows it."""
    return [name] if name.startswith((TEXT, IMAGE)) else parse_plan(name, tasks.knows).names


def image_path(name: str) -> Path | None:
    return Path(os.path.expanduser(name.removeprefix(IMAGE))) if name.startswith(IMAGE) else None


def goal_name(given: GivenGoal) -> str:
    """What results call a goal. One that has no name of its own is called after its terms."""
    return given if isinstance(given, str) else "*".join(as_task(given).term_labels)


def check_goal(tasks: Tasks, given: GivenGoal) -> None:
    """All that can be found wrong with a goal before any model loads."""
    if not isinstance(given, str):
        as_task(given)
    elif path := image_path(given):
        if not path.is_file():
            raise InputError(f"there is no image file {path}")
    elif len(parts(tasks, given)) > 1:
        for part in parts(tasks, given):
            if part.startswith((TEXT, IMAGE)):
                raise InputError(
                    f"{part!r} cannot be a part of a goal; write the whole goal as one sentence, or use {LOOKS}"
                )
            if " " in part and not (is_visual(part) or {"*", "~"} & set(part)):
                raise InputError(f"{part!r} is not a task name; for a sentence write {TEXT + given!r}")
            check_goal(tasks, part)
    elif given.startswith((TEXT, LOOKS)):
        check_prompt(sentence(given))
    elif " " in given.strip() and not {"*", "~"} & set(given):
        raise InputError(f"{given!r} is not a task name; for a sentence write {TEXT + given!r}")
    else:
        tasks.parse(given)


def not_single(name: str, reading: str) -> InputError:
    return InputError(
        f"{name!r} is a sequence or has a negation{f' ({reading})' * (reading != name)}, and one plain goal is needed "
        "here; give what is unwanted with --avoid, or use rollout"
    )


def check_distinct(tasks: Tasks, wanted: GivenGoal, unwanted: Sequence[GivenGoal]) -> None:
    def meaning(given: GivenGoal) -> object:
        if isinstance(given, str) and is_visual(given):
            return image_path(given) or " ".join(sentence(given).lower().split())
        task = tasks.parse(given) if isinstance(given, str) else as_task(given)
        return {(weight, frozenset(terms)) for weight, terms in task.products}

    for given in (wanted, *unwanted):
        check_goal(tasks, given)
        if isinstance(given, str) and len(parts(tasks, given)) > 1:
            raise not_single(given, given)
    if not unwanted:
        raise InputError("name at least one goal to avoid")
    for at, given in enumerate(unwanted):
        if meaning(given) == meaning(wanted):
            raise InputError(f"{goal_name(given)!r} is the wanted goal itself, so it cannot be avoided")
        if meaning(given) in map(meaning, unwanted[:at]):
            raise InputError(f"{goal_name(given)!r} is avoided twice")


def goal_hashes(tasks: Tasks, names: Iterable[str]) -> dict[str, str]:
    """Check each goal, and return hashes of the images and of the plug-in code and weights behind them."""
    hashes: dict[str, str] = {}
    for name in names:
        check_goal(tasks, name)
        if path := image_path(name):
            hashes[name] = files.sha256(path)
        elif name.startswith(TEXT):  # it may be read as any task that has a description
            hashes |= goal_hashes(tasks, [own for own in tasks.descriptions if own in tasks.registered])
        else:
            hashes |= {
                k: v for part in parts(tasks, name) if not is_visual(part) for k, v in tasks.hashes(part).items()
            }
    return hashes
