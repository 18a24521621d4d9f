"""A job, its key, and where its result lies."""

import hashlib
import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from intentlab.provenance.code import Code

KEY_LENGTH = 16


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


@dataclass(frozen=True, eq=False)
class Job:
    rule: str
    params: dict[str, Any]
    inputs: dict[str, list["Job"]]
    assets: dict[str, str]  # hashes of the weights and other files that it reads
    code: Code

    @cached_property
    def key(self) -> str:
        """Changes with anything that could change the result."""
        inputs = {name: [job.key for job in jobs] for name, jobs in self.inputs.items()}
        return digest([self.rule, self.params, inputs, self.assets, vars(self.code)])[:KEY_LENGTH]

    @property
    def name(self) -> str:
        return f"{self.rule}/{self.key}"

    @property
    def parents(self) -> list["Job"]:
        return [job for jobs in self.inputs.values() for job in jobs]


def lineage(*jobs: Job) -> list[Job]:
    """The jobs and all that they rest on, each after its inputs."""
    ordered: dict[str, Job] = {}

    def visit(job: Job) -> None:
        if job.name not in ordered:
            for parent in job.parents:
                visit(parent)
            ordered[job.name] = job

    for job in jobs:
        visit(job)
    return list(ordered.values())


@dataclass(frozen=True)
class Layout:
    """A preset's folders. A job's name is RULE/KEY."""

    root: Path
    preset: str

    @property
    def data(self) -> Path:
        return self.root / "data" / self.preset

    @property
    def report(self) -> Path:
        return self.root / "reports" / self.preset

    def result(self, name: str) -> Path:
        return self.report if name.startswith("report/") else self.data / "results" / name

    def record(self, name: str) -> Path:
        return self.data / "records" / f"{name}.json"

    def scratch(self, name: str) -> Path:
        return self.data / "scratch" / name

    def stored(self, name: str) -> Path:
        """A spare copy that all presets share, which outlives pruning and DVC's checkouts."""
        return self.root / "data" / "store" / name
