"""The record beside each result, and checking a result against it."""

import os
import platform
import resource
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal

from intentlab import files
from intentlab.errors import InputError
from intentlab.provenance.jobs import Job, Layout, digest

FORMAT, VERSION = "intentlab-record", 1
Record = dict[str, Any]


@dataclass(frozen=True)
class Problem:
    kind: Literal["stale", "missing", "altered"]
    path: str
    detail: str


def hash_folder(folder: Path) -> dict[str, str]:
    found = (path for path in sorted(folder.rglob("*")) if path.is_file() and not path.name.startswith("."))
    return {path.relative_to(folder).as_posix(): files.sha256(path) for path in found}


def _git(root: Path) -> dict[str, Any]:
    """Results don't make a tree dirty: only what they are made from does."""

    def ask(*arguments: str) -> str | None:
        try:
            return subprocess.run(
                ["git", "--no-optional-locks", *arguments], cwd=root, capture_output=True, text=True, check=True
            ).stdout.strip()
        except (OSError, subprocess.CalledProcessError):
            return None

    changes = ask("status", "--porcelain", "--", ".", *(f":!{made}" for made in ("reports", "data", "*dvc.lock")))
    return {"commit": ask("rev-parse", "HEAD"), "dirty": None if changes is None else bool(changes)}


def _device() -> str:
    torch = sys.modules.get("torch")
    if torch and torch.cuda.is_initialized():
        return f"cuda ({torch.cuda.get_device_name()})"
    return f"cpu ({platform.machine()}, {os.environ.get('OMP_NUM_THREADS', 'all')} threads)"


def read_record(path: Path) -> Record | None:
    try:
        return files.read_versioned(path, FORMAT, VERSION)
    except InputError:
        return None


def input_hashes(job: Job, layout: Layout) -> dict[str, str | None]:
    records = {parent.name: read_record(layout.record(parent.name)) for parent in job.parents}
    return {name: digest(record["files"]) if record else None for name, record in records.items()}


def make_record(job: Job, layout: Layout, folder: Path, models: dict[str, Any], seconds: float) -> Record:
    return {
        "format": FORMAT,
        "version": VERSION,
        "rule": job.rule,
        "key": job.key,
        "params": job.params,
        "inputs": input_hashes(job, layout),
        "assets": job.assets,
        "models": models,
        "code": job.code.key,
        "libraries": job.code.libraries | {"python": platform.python_version()},
        "git": _git(layout.root),
        "device": _device(),
        "finished": datetime.now(UTC).isoformat(timespec="seconds"),
        "seconds": round(seconds, 2),
        "memory_mb": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> (20 if sys.platform == "darwin" else 10),
        "files": hash_folder(folder),
    }


def file_problems(record: Record, folder: Path) -> Iterator[Problem]:
    for name, expected in record["files"].items():
        if not (path := folder / name).is_file():
            yield Problem("missing", str(path), "its record lists it")
        elif files.sha256(path) != expected:
            yield Problem("altered", str(path), "its hash is not the recorded one")


def problems(job: Job, layout: Layout) -> list[Problem]:
    """Why the result of `job` can't be trusted, if it can't."""
    path, folder = layout.record(job.name), layout.result(job.name)
    if not path.exists():
        return [Problem("missing", str(folder), f"rule {job.rule} has not run with today's parameters and code")]
    record = read_record(path)
    described = {"key": job.key, "params": job.params, "assets": job.assets, "code": job.code.key}
    if record is None or not record.get("files") or any(record.get(k) != value for k, value in described.items()):
        return [Problem("altered", str(path), "it is not this job's record")]
    changed = [name for name, now in input_hashes(job, layout).items() if now not in (None, record["inputs"].get(name))]
    stale = [Problem("stale", str(folder), f"its input {name} has changed since") for name in changed]
    return stale + list(file_problems(record, folder))
