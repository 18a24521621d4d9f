"""From a name to a task. `A*B` multiplies two tasks, and `A~TERM` drops a term."""

import re
from collections import defaultdict
from functools import reduce
from operator import mul

from intentlab.errors import InputError, unknown
from intentlab.tasks import humanoid, walker
from intentlab.tasks.families import Family
from intentlab.tasks.task import Task

MAX_NAME_LENGTH = 300
BODIES = {"walker": walker, "humanoid": humanoid}
_registered: dict[str, dict[str, Task]] = defaultdict(dict)


def standard_tasks(body: str) -> tuple[str, ...]:
    return BODIES[body].STANDARD


def families(body: str) -> list[Family]:
    return BODIES[body].FAMILIES


def register_task(body: str, name: str, task: Task) -> None:
    """Make `name` a task of `body` for the rest of this process."""
    if body not in BODIES:
        raise unknown("body", body, BODIES)
    if not re.fullmatch(r"\w[\w.-]*", name) or name.endswith(".json"):
        raise InputError(f"a task name holds letters, digits, '.', '-' and '_', unlike {name!r}")
    if any(re.fullmatch(family.pattern, name) for family in families(body)):
        raise InputError(f"{name!r} is a built-in task of the {body}")
    _registered[body][name] = task


def _single(body: str, name: str) -> Task:
    if name in _registered[body]:
        return _registered[body][name]
    for family in families(body):
        if match := re.fullmatch(family.pattern, name):
            return family.build(*match.groups())
    raise unknown(f"{body} task", name, [*standard_tasks(body), "sitonground-v2", *_registered[body]])


def parse_task(body: str, name: str) -> Task:
    if len(name) > MAX_NAME_LENGTH:
        raise InputError(f"a task name has at most {MAX_NAME_LENGTH} characters, and {name[:30]!r}… has {len(name)}")
    factors = [[word.strip() for word in factor.split("~")] for factor in name.split("*")]
    return reduce(mul, (_single(body, first).without(dropped) for first, *dropped in factors))
