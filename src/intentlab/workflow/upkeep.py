"""Finding damaged results, and clearing away those that are no longer wanted."""

import re
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

from intentlab import files
from intentlab.provenance import folders
from intentlab.provenance.layout import REPORT, Layout
from intentlab.provenance.records import Ledger, Record, file_problems, read_record


def rule_of(name: str) -> str:
    return name.split("/")[1]


def is_current(name: str, keys: Collection[str]) -> bool:
    """Whether a job lies under one of today's `keys`."""
    return name.split("/")[2] in keys


def keyed_jobs(layout: Layout) -> list[str]:
    """The jobs that have records. Those of intentlab 0.1, named RULE/KEY, are left out, and so left alone."""
    return [name for name in layout.recorded() if name.count("/") > 1]


def to_redo(layout: Layout, names: Iterable[str], forced_rules: Collection[str]) -> set[str]:
    """Those of the jobs and their inputs that are damaged or forced, or that rest on one that is."""
    ledger, found = Ledger(layout), set[str]()
    for name in ledger.lineage(names):
        inputs = record.inputs if (record := ledger.record(name)) else ()
        if rule_of(name) in forced_rules or not found.isdisjoint(inputs) or ledger.problems(name):
            found.add(name)
    return found


def outputs_to_redo(
    layout: Layout, parts: Collection[str], outputs: Mapping[str, list[str]], forced_rules: Collection[str]
) -> dict[str, list[Path]]:
    """The declared files of each job in `parts` that must run again. `outputs` are the patterns of each rule's."""
    globs = (re.sub(r"\{[^{}]*\}", "*", patterns[0]) for patterns in outputs.values())
    made = {name for glob in globs for path in Path().glob(glob) if (name := layout.maker(path))}
    keys = {str(layout.maker(patterns[0])).split("/")[2] for patterns in outputs.values()}
    names = {
        name for name in (*made, *keyed_jobs(layout)) if name.partition("/")[0] in parts and is_current(name, keys)
    }
    return {
        name: [layout.record(name)]
        if rule_of(name) == REPORT
        else [layout.result(name) / Path(pattern).name for pattern in outputs.get(rule_of(name), ())]
        for name in to_redo(layout, names, forced_rules)
    }


def _keep_spare(name: str, layout: Layout) -> Record | None:
    """See that the store has a job's result if that is whole, as it may not after a `dvc pull`. Returns its record."""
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
    record = _keep_spare(name, layout)
    for path in filter(Path.exists, paths):
        if record and record.files.get(path.name) not in (None, files.sha256(path)):
            folders.set_aside(path, layout.root)
        path.unlink()


def prune(layout: Layout, keys: Collection[str], wanted: Iterable[str], unfinished: Collection[str]) -> None:
    """Move to the store whatever the jobs `wanted` do not rest on, except current work on the parts `unfinished`."""
    for name in set(keyed_jobs(layout)).difference(Ledger(layout).lineage(wanted)):
        part, path = name.partition("/")[0], layout.record(name)
        if not (part in unfinished and is_current(name, keys)) and (record := _keep_spare(name, layout)):
            if part != REPORT:
                folders.remove(layout.result(name), record.files, layout.result(part))
            folders.remove(path.parent, {path.name: files.sha256(path)}, layout.data / "records" / part)
