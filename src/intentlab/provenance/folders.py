"""Changing a result's folder, so that only what the workflow wrote is ever deleted."""

import shutil
import sys
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from intentlab import files
from intentlab.provenance.layout import Layout
from intentlab.provenance.records import Record, file_problems, read_record


def set_aside(path: Path, root: Path) -> Path:
    """Copy a file that is about to be replaced, and that the workflow cannot make again, to data/replaced."""
    kept = root / "data" / "replaced" / time.strftime("%Y%m%d-%H%M%S") / path.relative_to(root)
    files.write_bytes(kept, path.read_bytes())
    return kept


def has_hash(path: Path, known: str) -> bool:
    return path.is_file() and files.sha256(path) == known


def remove(folder: Path, written: Mapping[str, str], top: Path) -> None:
    """Delete the files that still have the hashes `written`, and the folders below `top` that this empties."""
    for name, known in written.items():
        if has_hash(path := folder / name, known):
            path.unlink()
        with suppress(OSError):  # at the first folder that holds something else
            for parent in path.parents[: path.parents.index(top)]:
                parent.rmdir()


def place(made: Path, record: Record, earlier: Mapping[str, str], layout: Layout) -> None:
    """Move a job's files from `made` to its folder, where it wrote `earlier` before. They go in the record's order."""
    folder = layout.result(record.name)
    remove(folder, {name: known for name, known in earlier.items() if name not in record.files}, folder)
    for name, new in record.files.items():
        if (path := folder / name).is_file() and files.sha256(path) not in (new, earlier.get(name)):
            print(f"{path} was not the workflow's, and is kept as {set_aside(path, layout.root)}", file=sys.stderr)
        path.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(made / name, path)


def from_store(rule: str, key: str, layout: Layout) -> Record | None:
    """The record of a result that the store holds whole."""
    record = read_record((stored := layout.stored(rule, key)) / "record.json")
    return record if record and not any(file_problems(record, stored / "result")) else None


def copy_files(record: Record, source: Path, target: Path) -> None:
    for name in record.files:
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source / name, target / name)


def store(record: Record, folder: Path, layout: Layout) -> None:
    copy_files(record, folder, (stored := layout.stored(record.rule, record.key)) / "result")
    files.write_json(stored / "record.json", record)
