"""From a file back to the parameters and weights that made it."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path

from intentlab import files
from intentlab.errors import InputError
from intentlab.provenance.records import Record, read_record

FORMAT, VERSION, BUNDLE = "intentlab-provenance", 1, "provenance.json"


def write_bundle(folder: Path, records: Mapping[str, Record]) -> None:
    """All records behind a report, so that it can be traced where the data is not. One line holds one."""
    lines = ",\n".join(f"{json.dumps(name)}: {json.dumps(record)}" for name, record in records.items())
    files.write_text(folder / BUNDLE, f'{{"format": "{FORMAT}", "version": {VERSION}, "records": {{\n{lines}\n}}}}\n')


def facts(record: Record) -> dict[str, str]:
    git = record["git"]
    found = {
        "parameters": json.dumps(record["params"], ensure_ascii=False) if record["params"] else "",
        "models": json.dumps(record["models"], ensure_ascii=False) if record["models"] else "",
        "files read": ", ".join(f"{name} {value}" for name, value in record["assets"].items()),
        "code": f"key {record['code']}, commit {(git['commit'] or 'none')[:12]}" + ", dirty" * bool(git["dirty"]),
        "libraries": ", ".join(f"{name} {version}" for name, version in record["libraries"].items()),
        "ran": f"{record['finished']} on {record['device']}, {record['seconds']} s, {record['memory_mb']} MB",
    }
    return {label: value for label, value in found.items() if value}


def _known_records(path: Path) -> Iterator[dict[str, Record]]:
    """Sets of records that could explain `path`, the nearest first."""
    for folder in dict.fromkeys([*path.resolve().parents, Path.cwd()]):
        own = sorted(folder.glob("data/*/records"), key=lambda records: records.parent.name not in path.parts)
        for records in own:
            found = {f"{p.parent.name}/{p.stem}": read_record(p) for p in sorted(records.glob("*/*.json"))}
            yield {name: record for name, record in found.items() if record}
        for bundle in (folder / BUNDLE, *folder.glob(f"reports/*/{BUNDLE}")):
            if bundle.is_file() and bundle.read_bytes().startswith(f'{{"format": "{FORMAT}"'.encode()):
                yield files.read_versioned(bundle, FORMAT, VERSION)["records"]


def why(path: Path) -> list[Record]:
    """The record of the job that made `path`, found by content, and then of all that it rests on."""
    if not path.is_file():
        raise InputError(f"there is no file {path}")
    content = files.sha256(path)
    for records in _known_records(path):
        makers = [name for name, record in records.items() if content in record["files"].values()]
        if makers:
            # A report holds copies, so prefer the job in whose folder the file lies, and then the earliest.
            chain = [
                min(
                    makers,
                    key=lambda n: (
                        records[n]["key"] not in path.parts,
                        n.startswith("report/"),
                        len(records[n]["inputs"]),
                    ),
                )
            ]
            for name in chain:
                chain += [parent for parent in records[name]["inputs"] if parent not in chain and parent in records]
            return [records[name] for name in chain]
    raise InputError(f"no record has the hash of {path}: it was altered, or the workflow did not make it")
