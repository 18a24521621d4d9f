"""From a name to a task. `A*B` multiplies two tasks, and `A~TERM` drops a term."""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import reduce
from operator import mul

from intentlab.errors import InputError, unknown
from intentlab.plugins import Registry
from intentlab.tasks.task import Task, Term
from intentlab.tasks.vocabulary import Behaviour, Vocabulary
from intentlab.user_code import name_of

MAX_NAME_LENGTH = 300
NUMBER = r"([0-9]{1,9}\.?[0-9]{0,17})"
SIGNED = r"(-?[0-9]{1,9}\.?[0-9]{0,17})"

# Users' tasks, by the name of the body or agent that they belong to.
REGISTERED: dict[str, Registry[Task]] = defaultdict(lambda: Registry("task"))


@dataclass(frozen=True)
class Family:
    """Names that match `pattern`, whose groups `build` turns into a task, and `describe` into plain words."""

    form: str
    pattern: str
    build: Callable[..., Task]
    describe: Callable[..., str] | str = ""  # a string is formatted with the groups

    def task(self, *groups: str) -> Task:
        words = self.describe.format(*groups) if isinstance(self.describe, str) else self.describe(*groups)
        task = self.build(*groups)
        return replace(task, description=words or task.description)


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
    own_vocabulary: Vocabulary = field(default_factory=Vocabulary)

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

    @property
    def descriptions(self) -> dict[str, str]:
        """Of the standard and the registered tasks that have one."""
        named = {name: self._single(name).description for name in (*self.own, *self.registered)}
        return {name: words for name, words in named.items() if words}

    @property
    def term_descriptions(self) -> list[tuple[str, str]]:
        """The name and description of each described term of those tasks. Two terms may share a name."""
        terms = [term for name in (*self.own, *self.registered) for term in self._single(name).terms]
        return sorted({(term.name, words) for term in terms if (words := self.describe_term(term))})

    @property
    def vocabulary(self) -> Vocabulary:
        """The body's own, and a behaviour for each described task that it does not cover.

        A posture is also known by its task's description, which is how the output names it.
        """
        own = self.own_vocabulary
        covered = set(self.own if own.behaviours else ()) - set(self.registered)
        added = [Behaviour(name, (words,)) for name, words in self.descriptions.items() if name not in covered]
        named = [
            b if b.moves else replace(b, phrases=tuple(dict.fromkeys([*b.phrases, self.describe(b.name())])))
            for b in own.behaviours
        ]
        return replace(own, behaviours=(*named, *added))

    def describe(self, name: str) -> str:
        """A task's name in plain words. A part that has no description keeps its name."""
        parts = []
        for first, *dropped in _factors(name):
            task = self._single(first)
            waived = [self.describe_term(term) or term.name for term in task.terms if term.name in dropped]
            parts.append((task.description or first) + f" (apart from {' and '.join(waived)})" * bool(waived))
        return " while ".join(parts)

    def describe_term(self, term: Term) -> str:
        own = self.own_vocabulary.terms if term.is_built_in else {}
        return term.description or own.get(name_of(term.function), "")

    def built_in(self, name: str) -> Task | None:
        for family in self.families:
            if match := re.fullmatch(family.pattern, name):
                return family.task(*match.groups())
        return None

    def _single(self, name: str) -> Task:
        if name in self.registered:
            return self.registered[name][name]
        if task := self.built_in(name):
            return task
        choices = [*self.own, *(family.form for family in self.families if family.form == family.pattern)]
        if owners := " and ".join(repr(owner) for owner, registry in REGISTERED.items() if name in registry):
            raise InputError(f"the task {name!r} is registered for {owners}, not for {self.owners[-1]!r}")
        if not (choices := [*choices, *self.registered]):
            raise InputError(f"{self.owners[-1]} has no named tasks, so no {name!r}; add it with register_task")
        raise unknown(f"{self.owners[0]} task", name, dict.fromkeys(choices))

    def parse(self, name: str) -> Task:
        return reduce(mul, (self._single(first).without(dropped) for first, *dropped in _factors(name)))

    def knows(self, name: str) -> bool:
        try:
            return bool(self.parse(name))
        except InputError:
            return False

    def hashes(self, name: str) -> dict[str, str]:
        """Hashes of the plug-in code and weights behind the registered tasks in `name`."""
        used = [first for first, *_ in _factors(name) if first in self.registered]
        return {key: value for first in used for key, value in self.registered[first].hashes(first).items()}
