"""The three kinds of goal, told apart by their names."""

import os
from pathlib import Path

from intentlab.errors import InputError
from intentlab.settings.rewards import check_prompt
from intentlab.tasks.names import parse_task

TEXT, IMAGE = "text:", "image:"


def is_visual(name: str) -> bool:
    return name.startswith((TEXT, IMAGE))


def image_path(name: str) -> Path | None:
    return Path(os.path.expanduser(name.removeprefix(IMAGE))) if name.startswith(IMAGE) else None


def check_goal(body: str, name: str) -> None:
    """All that can be found wrong with a goal before any model loads."""
    if path := image_path(name):
        if not path.is_file():
            raise InputError(f"there is no image file {path}")
    elif is_visual(name):
        check_prompt(name.removeprefix(TEXT))
    elif " " in name.strip() and not {"*", "~"} & set(name):
        raise InputError(f"{name!r} is not a task name; for a sentence write {TEXT + name!r}")
    else:
        parse_task(body, name)


def check_distinct(body: str, wanted: str, unwanted: list[str]) -> None:
    def meaning(name: str) -> object:
        if is_visual(name):
            return image_path(name) or " ".join(name.removeprefix(TEXT).lower().split())
        return {(weight, frozenset(terms)) for weight, terms in parse_task(body, name).products}

    for name in (wanted, *unwanted):
        check_goal(body, name)
    if not unwanted:
        raise InputError("name at least one goal to avoid")
    for at, name in enumerate(unwanted):
        if meaning(name) == meaning(wanted):
            raise InputError(f"{name!r} is the wanted goal itself, so it cannot be avoided")
        if meaning(name) in map(meaning, unwanted[:at]):
            raise InputError(f"{name!r} is avoided twice")
