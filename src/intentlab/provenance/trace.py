"""From a file back to the parameters and weights that made it."""

import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from intentlab import files
from intentlab.errors import InputError
from intentlab.provenance.layout import REPORT, Layout
from intentlab.provenance.records import Ledger, Record, as_record

FORMAT, VERSION, BUNDLE = "intentlab-provenance", 1, "provenance.json"


def write_bundle(folder: Path, records: dict[str, Record]) -> None:
    """Write records to one file in `folder`, one a line."""
    lines = ",\n".join(f"{json.dumps(name)}: {json.dumps(vars(record))}" for name, record in records.items())
    files.write_text(folder / BUNDLE, f'{{"format": "{FORMAT}", "version": {VERSION}, "records": {{\n{lines}\n}}}}\n')


def add_bundle(report: Record, out: Path, ledger: Ledger) -> Record:
    """Put all records behind a report into it, so that it can be traced where the data is not."""
    write_bundle(out, ledger.behind(report.inputs) | {report.name: report})
    return replace(report, files={BUNDLE: files.sha256(out / BUNDLE)} | report.files)


def read_bundle(folder: Path) -> dict[str, Record]:
    try:
        saved = files.read_versioned(folder / BUNDLE, FORMAT, VERSION)["records"]
    except InputError:
        return {}
    return {name: record for name, one in saved.items() if (record := as_record(one))}


def published(folder: Path) -> dict[str, str]:
    """The hashes of the files that the last report wrote in its folder. Git keeps them, also where it has no data."""
    reports = [record.files for record in read_bundle(folder).values() if record.rule == REPORT]
    return reports[0] | {BUNDLE: files.sha256(folder / BUNDLE)} if reports else {}


def _known_records(path: Path) -> Iterator[dict[str, Record]]:
    """Sets of records that could explain `path`, the nearest first."""
    for folder in dict.fromkeys([*path.resolve().parents, Path.cwd()]):
        presets = [records.parent.name for records in folder.glob("data/*/records")]
        for layout in (Layout(name, folder) for name in sorted(presets, key=lambda name: name not in path.parts)):
            yield Ledger(layout).behind(layout.recorded())
        yield from map(read_bundle, (folder, *folder.glob("reports/*")))


def why(path: Path) -> list[Record]:
    """The record of the job that made `path`, found by content, and then of all that it rests on."""
    if not path.is_file():
        raise InputError(f"there is no file {path}")
    content = files.sha256(path)

    def distance(record: Record) -> tuple:
        """A report holds copies, so the job in whose folder the file lies comes first, and then the earliest."""
        return record.name not in path.resolve().as_posix(), -record.version, record.rule == REPORT, len(record.inputs)

    for records in _known_records(path):
        if makers := [record for record in records.values() if content in record.files.values()]:
            chain = [min(makers, key=distance).name]
            for name in chain:
                chain += [parent for parent in records[name].inputs if parent not in chain and parent in records]
            return [records[name] for name in chain]
    raise InputError(f"no record has the hash of {path}: it was altered, or the workflow did not make it")
