"""Records in words."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from intentlab.provenance.records import Record

SHOWN_VALUES = 12


def _leaves(value: Any, path: str = "") -> Iterator[tuple[str, str]]:
    """Each setting under its dotted name. Those that are not set are left out."""
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _leaves(item, f"{path}.{key}".lstrip("."))
    elif isinstance(value, list):
        for item in value:
            yield from _leaves(item, path)
    elif value is not None:
        yield path, str(value).lower() if isinstance(value, bool) else str(value)


def _gathered(leaves: Iterable[tuple[str, str]]) -> dict[str, str]:
    found: dict[str, dict[str, None]] = defaultdict(dict)
    for name, value in leaves:
        found[name][value] = None
    return {
        name: ", ".join(list(own)[:SHOWN_VALUES]) + f" and {len(own) - SHOWN_VALUES} more" * (len(own) > SHOWN_VALUES)
        for name, own in found.items()
    }


def _line(settings: dict[str, str]) -> str:
    return "; ".join(f"{name} = {value}" for name, value in settings.items())


def facts(record: Record) -> dict[str, str]:
    """All that one record says, by heading."""
    git = record.git
    found = {
        "wildcards": _line(record.wildcards),
        "parameters": _line(_gathered(_leaves(record.params))),
        "models": _line(_gathered(_leaves(record.models))),
        "plug-ins": ", ".join(record.plugins),
        "files read": _line(record.assets),
        "code": f"key {record.code}, commit {(git['commit'] or 'none')[:12]}" + ", dirty" * bool(git["dirty"]),
        "libraries": ", ".join(f"{name} {version}" for name, version in record.libraries.items()),
        "ran": f"{record.finished} on {record.device}, {record.seconds} s, {record.memory_mb} MB",
    }
    return {label: value for label, value in found.items() if value}


@dataclass(frozen=True)
class Basis:
    """What a set of jobs rests on, as a report shows it under a table or figure."""

    seeds: dict[str, str]
    weights: list[str]
    parameters: dict[str, str]


def basis(records: Iterable[Record]) -> Basis:
    listed = list(records)
    settings = _gathered(leaf for record in listed for leaf in _leaves(record.params))
    seeds = {name: value for name, value in settings.items() if name.rpartition(".")[2] in ("seed", "seeds")}
    models = [model for record in listed for model in record.models.values()]
    weights = dict.fromkeys(f"{model['name']} ({model['identity'][:12]})" for model in models)
    return Basis(seeds, list(weights), {name: value for name, value in settings.items() if name not in seeds})
