"""From a name to a task. `A*B` multiplies two tasks, and `A~TERM` drops a term."""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import reduce
from operator import mul

from intentlab.errors import InputError, unknown
from intentlab.plugins import Registry
from intentlab.tasks.task import Task

MAX_NAME_LENGTH = 300
NUMBER = r"([0-9]{1,9}\.?[0-9]{0,17})"
SIGNED = r"(-?[0-9]{1,9}\.?[0-9]{0,17})"

# Users' tasks, by the name of the body or agent that they belong to.
REGISTERED: dict[str, Registry[Task]] = defaultdict(lambda: Registry("task"))


@dataclass(frozen=True)
class Family:
    """Names that match `pattern`, whose groups `build` turns into a task."""

    form: str
    pattern: str
    build: Callable[..., Task]


def _factors(name: str) -> list[list[str]]:
    if len(name) > MAX_NAME_LENGTH:
        raise InputError(f"a task name has at most {MAX_NAME_LENGTH} characters, and {name[:30]!r}… has {len(name)}")
    return [[word.strip() for word in factor.split("~")] for factor in name.split("*")]


@dataclass(frozen=True)
class Tasks:
    """The tasks that can be named on one body or agent: the body's own, and those registered for any of `owners`."""

    own: tuple[str, ...] = ()  # the body's standard tasks
    families: tuple[Family, ...] = ()
    owners: tuple[str, ...] = ()

    def also_of(self, owner: str) -> "Tasks":
        return replace(self, owners=(*self.owners, owner))

    @property
    def registered(self) -> dict[str, Registry[Task]]:
        """Each registered name, with the registry that holds it. An agent's task hides its body's of that name."""
        return {name: REGISTERED[owner] for owner in self.owners for name in REGISTERED[owner]}

    @property
    def standard(self) -> tuple[str, ...]:
        """The tasks that rollouts score, the observer considers and pairs are drawn from."""
        return self.own or tuple(self.registered)

    def built_in(self, name: str) -> Task | None:
        for family in self.families:
            if match := re.fullmatch(family.pattern, name):
                return family.build(*match.groups())
        return None

    def _single(self, name: str) -> Task:
        if name in self.registered:
            return self.registered[name][name]
        if task := self.built_in(name):
            return task
        choices = [*self.own, *(family.form for family in self.families if family.form == family.pattern)]
        if others := [owner for owner, registry in REGISTERED.items() if name in registry]:
            raise InputError(f"the task {name!r} is registered for {others[0]!r}, not for {self.owners[-1]!r}")
        if not (choices := [*choices, *self.registered]):
            raise InputError(f"{self.owners[-1]} has no named tasks, so no {name!r}; add it with register_task")
        raise unknown(f"{self.owners[0]} task", name, dict.fromkeys(choices))

    def parse(self, name: str) -> Task:
        return reduce(mul, (self._single(first).without(dropped) for first, *dropped in _factors(name)))

    def hashes(self, name: str) -> dict[str, str]:
        """Hashes of the plug-in code and weights behind the registered tasks in `name`."""
        used = [first for first, *_ in _factors(name) if first in self.registered]
        return {key: value for first in used for key, value in self.registered[first].hashes(first).items()}
