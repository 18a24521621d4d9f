"""A rule's key, which names its folder, and the wildcards that tell its jobs apart below it."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Generic, TypeVar

from intentlab import files
from intentlab.provenance.code import code_in_file, code_of
from intentlab.provenance.layout import Layout
from intentlab.provenance.records import digest

T = TypeVar("T")
KEY_LENGTH, SLUG_LENGTH, SLUG_HASH_LENGTH = 16, 40, 8


class Items(Generic[T], dict[str, T]):
    """The values of a wildcard, such as prompts or cases, by their slugs.

    A slug is readable words and a hash of the item's own settings, so one more item changes no other job.
    """

    def __init__(
        self,
        wildcard: str,
        items: Iterable[T] = (),
        *,
        name: Callable[[T], str] = str,
        reads: Callable[[T], Mapping[str, str]] = lambda _: {},
        shown: Callable[[T], Any] = files.plain,
        sections: Sequence[str] = (),
        after: Sequence["Step"] = (),
    ) -> None:
        """`reads` hashes whatever else decides an item's result, such as the key of a rule `after` that it needs."""
        self.wildcard, self.sections, self.after, self._name, self._reads = wildcard, sections, after, name, reads
        self.shown = shown  # as a parameter of the job
        self.hashes: dict[str, Mapping[str, str]] = {}  # what `reads` gave, by slug
        for item in items:
            self.slug(item)

    def slug(self, item: T) -> str:
        """The item's wildcard, by which it can be looked up from now on."""
        slug, hidden = re.sub(r"[^A-Za-z0-9_]+", "-", self._name(item))[:SLUG_LENGTH].strip("-"), self._reads(item)
        if slug != item or hidden:
            slug = f"{slug}-{digest(files.plain([item, hidden]))[:SLUG_HASH_LENGTH]}".lstrip("-")
        self[slug], self.hashes[slug] = item, hidden
        return slug

    def of(self, wildcards: Any) -> T:
        return self[wildcards[self.wildcard]]


class Step:
    """The function behind a rule, with the key that hashes all that the rule's results depend on."""

    def __init__(
        self,
        function: str,
        part: str,
        layout: Layout,
        values: Mapping[str, Any],
        after: Sequence["Step"],
        items: Mapping[str, Items],
        gathers: Sequence[Items],
        assets: Mapping[str, str],
        shared: Mapping[str, Any],
    ) -> None:
        if ":" in function:
            path, _, self.rule = function.rpartition(":")
            self.function, self.code = function, code_in_file(Path(path), self.rule)
        else:
            module, _, self.rule = (dotted := f"intentlab.steps.{function}").rpartition(".")
            self.function, self.code = f"{module}:{self.rule}", code_of([dotted])[dotted]
        self.part, self.items, self.assets, self._layout, self._shared = part, items, dict(assets), layout, shared
        self.values = {name.rpartition(".")[2]: value for name, value in values.items()}
        self.gathers, lists = gathers, [*items.values(), *gathers]
        self.after = [*after, *(step for one in lists for step in one.after)]
        named = {*values, *(name for one in lists for name in one.sections)}
        self.sections: set[str] = named.union(*(step.sections for step in self.after))
        self.ancestors: set[str] = {self.rule}.union(*(step.ancestors for step in self.after))
        hashed = [
            self.rule,
            vars(self.code),
            self.values,
            self.assets,
            [s.key for s in after],
            list(map(list, gathers)),
        ]
        self.key: str = digest(hashed)[:KEY_LENGTH]
        self.name = f"{part}/{self.rule}/{self.key}"

    def __truediv__(self, below: str) -> str:
        """The path of an output."""
        return str(self._layout.result(self.name) / below)

    def record(self, wildcards: str) -> str:
        """The path of a job's record, for a rule whose files lie outside its key's folder."""
        return str(self._layout.record(f"{self.name}/{wildcards}"))

    @property
    def params(self) -> dict[str, Callable[[Any], Any]]:
        """For the rule's `params`. They are functions, since Snakemake would take braces in a text for wildcards."""
        fixed = {name: lambda wildcards, value=value: value for name, value in self.values.items()}
        own = {name: lambda wildcards, one=one: one.shown(one.of(wildcards)) for name, one in self.items.items()}
        return fixed | own | {"job": self._described}

    def _described(self, wildcards: Any) -> dict[str, Any]:
        """What the job's process needs to know of its rule."""
        read = {k: v for one in self.items.values() for k, v in one.hashes[wildcards[one.wildcard]].items()}
        code = {"rule": self.rule, "function": self.function, "code": self.code.key, "libraries": self.code.libraries}
        keyed = {"key": self.key, "keyed": [*self.values, *self.items], "ancestors": sorted(self.ancestors)}
        return code | keyed | {"assets": self.assets | read, "preset": self._layout.preset, **self._shared}
