"""Finding damaged results, and clearing away those that are no longer wanted."""

import re
import sys
from collections.abc import Collection, Iterable
from pathlib import Path

from filelock import FileLock, Timeout
from snakemake.io import strip_wildcard_constraints

from intentlab import files
from intentlab.provenance import folders
from intentlab.provenance.layout import REPORT, Layout, part_of
from intentlab.provenance.records import Ledger, Record, file_problems, read_record
from intentlab.workflow.study import Study


def wait_for_other_runs(layout: Layout) -> FileLock:
    """Take the preset's lock. Snakemake's own outlives `kill -9`, and this one ends with the process."""
    try:
        (lock := FileLock(layout.scratch("run.lock"))).acquire(timeout=0)
    except Timeout:
        print("Another run of this preset is under way. Waiting for it to end.", file=sys.stderr)
        lock.acquire()
    return lock


def is_current(name: str, keys: Collection[str]) -> bool:
    """Whether a job lies under one of today's `keys`."""
    return name.split("/")[2] in keys


def keyed_jobs(layout: Layout) -> list[str]:
    """The jobs that have records. Those of intentlab 0.1, named RULE/KEY, are left out, and so left alone."""
    return [name for name in layout.recorded() if name.count("/") > 1]


def to_redo(study: Study, names: Iterable[str], forced_rules: Collection[str]) -> set[str]:
    """Those of the jobs and their inputs that are damaged or forced, or that rest on one that is."""
    ledger, found = Ledger(study.layout), set[str]()
    for name in ledger.lineage(names):
        record = ledger.record(name)
        if (
            not record
            or record.rule in forced_rules
            or not found.isdisjoint(record.inputs)
            or ledger.problems(name)
            or study.rewired(record)
        ):
            found.add(name)
    return found


def outputs_to_redo(study: Study, rules: Collection[str], forced_rules: Collection[str]) -> dict[str, list[Path]]:
    """The declared files of each job of `rules` that lies under today's key, and must run again."""
    layout, outputs = study.layout, {step: rule.output for rule, step in study.keyed_rules if step.rule in rules}
    globs = (re.sub(r"\{\w+\}", "*", strip_wildcard_constraints(patterns[0])) for patterns in outputs.values())
    made = {name for glob in globs for path in Path().glob(glob) if (name := layout.maker(path))}
    names = [name for name in (*made, *keyed_jobs(layout)) if is_current(name, [step.key for step in outputs])]
    return {
        name: [layout.record(name)] if step.rule == REPORT else [layout.result(name) / Path(p).name for p in patterns]
        for name in to_redo(study, names, forced_rules)
        for step, patterns in outputs.items()
        if is_current(name, [step.key])
    }


def keep_spare(name: str, layout: Layout) -> Record | None:
    """See that the store has a job's result if that is whole. Returns its record."""
    record, folder = read_record(layout.record(name)), layout.result(name)
    if (
        record
        and record.rule != REPORT
        and not folders.from_store(record.rule, record.key, layout)
        and not any(file_problems(record, folder))
    ):
        folders.store(record, folder, layout)
    return record


def withdraw(name: str, paths: Iterable[Path], layout: Layout) -> None:
    """Remove a job's declared files, so that Snakemake makes them again. One that was altered is set aside."""
    record = keep_spare(name, layout)
    for path in filter(Path.exists, paths):
        if record and record.files.get(path.name) not in (None, files.sha256(path)):
            folders.set_aside(path, layout.root)
        path.unlink()


def retire(name: str, layout: Layout) -> None:
    """Move a job's result to the store. The report's files stay until the next report replaces them."""
    if record := keep_spare(name, layout):
        part, path = part_of(name), layout.record(name)
        if part != REPORT:
            folders.remove(layout.result(name), record.files, layout.result(part))
        folders.remove(path.parent, {path.name: files.sha256(path)}, layout.data / "records" / part)


def prune(layout: Layout, keys: Collection[str], wanted: Iterable[str], unfinished: Collection[str]) -> None:
    """Move to the store whatever the jobs `wanted` do not rest on, except current work on the parts `unfinished`."""
    for name in set(keyed_jobs(layout)).difference(Ledger(layout).lineage(wanted)):
        if not (part_of(name) in unfinished and is_current(name, keys)):
            retire(name, layout)
