"""The record of each result, and checking a result against it."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Literal

from intentlab import files
from intentlab.errors import InputError
from intentlab.provenance.layout import Layout

FORMAT, VERSION = "intentlab-record", 2


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


@dataclass(frozen=True, kw_only=True)
class Job:
    """All that is needed to run one job of a rule."""

    name: str
    rule: str
    key: str  # of the rule's key and the wildcards. It names the result in the store.
    function: str
    wildcards: dict[str, str]
    params: dict[str, Any]
    reads: dict[str, list[str]]  # paths, by the function's argument
    writes: dict[str, str]  # file names, likewise
    assets: dict[str, str]  # hashes of weights and other files that no rule makes
    code: str
    libraries: dict[str, str]
    plugins: list[str]


@dataclass(frozen=True, kw_only=True)
class Record(Job):
    """A job that has run."""

    format: str = FORMAT
    version: int = VERSION
    inputs: dict[str, str]  # the hash of each input job's files, by its name
    models: dict[str, Any]  # the weights behind it, its inputs' included
    git: dict[str, Any]
    device: str
    finished: str
    seconds: float
    memory_mb: int
    files: dict[str, str]


@dataclass(frozen=True)
class Problem:
    kind: Literal["stale", "missing", "altered"]
    path: str
    detail: str


def as_record(saved: Any) -> Record | None:
    """A record from its JSON, or None if it is damaged. Version 1 named a job RULE/KEY, and had no wildcards."""
    try:
        if saved["version"] == 1:
            absent: dict[str, Any] = {"function": "", "wildcards": {}, "reads": {}, "writes": {}, "plugins": []}
            saved = saved | absent | {"name": f"{saved['rule']}/{saved['key']}"}
        return Record(**saved) if saved["version"] <= VERSION and saved["files"] else None
    except (KeyError, TypeError):
        return None


def read_record(path: Path) -> Record | None:
    try:
        return as_record(files.read_json(path))
    except InputError:
        return None


def hash_folder(folder: Path, pattern: str = "*") -> dict[str, str]:
    found = (path for path in sorted(folder.rglob(pattern)) if path.is_file() and not path.name.startswith("."))
    return {path.relative_to(folder).as_posix(): files.sha256(path) for path in found}


def file_problems(record: Record, folder: Path) -> Iterator[Problem]:
    for name, expected in record.files.items():
        if not (path := folder / name).is_file():
            yield Problem("missing", str(path), "its record lists it")
        elif files.sha256(path) != expected:
            yield Problem("altered", str(path), "its hash is not the recorded one")


class Ledger:
    """A preset's records as they are now. Each is read once, and its result is hashed once."""

    def __init__(self, layout: Layout) -> None:
        self.layout, self.problems = layout, cache(self._problems)
        self.record = cache(lambda name: read_record(layout.record(name)))

    def _problems(self, name: str) -> list[Problem]:
        """Why the result of the job `name` can't be trusted, if it can't."""
        path, folder, record = self.layout.record(name), self.layout.result(name), self.record(name)
        if not path.exists():
            return [Problem("missing", str(folder), "it has not been built with today's parameters and code")]
        if record is None or record.name != name:
            return [Problem("altered", str(path), "it is not this job's record")]
        changed = [
            one for one, then in record.inputs.items() if (now := self.record(one)) and digest(now.files) != then
        ]
        stale = [Problem("stale", str(folder), f"its input {one} has changed since") for one in changed]
        return stale + list(file_problems(record, folder))

    def lineage(self, names: Iterable[str]) -> list[str]:
        """The jobs and all that they rest on, each after its inputs."""
        ordered: dict[str, None] = {}

        def visit(name: str) -> None:
            if name not in ordered:
                for parent in record.inputs if (record := self.record(name)) else ():
                    visit(parent)
                ordered[name] = None

        for name in names:
            visit(name)
        return list(ordered)

    def behind(self, names: Iterable[str]) -> dict[str, Record]:
        """The records of those jobs of the `lineage` that have one."""
        return {name: record for name in self.lineage(names) if (record := self.record(name))}
