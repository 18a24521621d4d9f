"""Reading params.yaml: presets laid over the defaults, and one clear message for a mistake."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, get_args

from pydantic import ValidationError
from ruamel.yaml import YAML, YAMLError

from intentlab.config.schema import Params, Section
from intentlab.csv_input import read_text
from intentlab.errors import InputError, suggestion, unknown

MAX_BYTES = 1_000_000
BOUNDS = {"ge": "at least", "gt": "above", "le": "at most", "lt": "below"}


def _merged(base: Any, changes: Any) -> Any:
    """Mappings merge key by key. Lists and all else are replaced."""
    if not (isinstance(base, dict) and isinstance(changes, dict)):
        return changes
    return base | {key: _merged(base.get(key), value) for key, value in changes.items()}


def _sections(annotation: Any) -> Iterator[type[Section]]:
    if isinstance(annotation, type) and issubclass(annotation, Section):
        yield annotation
    for inner in get_args(annotation):
        yield from _sections(inner)


def _explain(error: ValidationError) -> str:
    """A misspelt key also shows as a missing one, and a union fails once for each member: pick the cause."""
    fault = min(error.errors(), key=lambda e: (e["type"] != "extra_forbidden", -len(e["loc"])))
    section, siblings, where = Params, list(Params.model_fields), ""
    for step in fault["loc"]:
        if isinstance(step, int):
            where += f"[{step}]"
        elif step not in ("constrained-str", section.__name__):
            where, siblings = f"{where}.{step}".lstrip("."), list(section.model_fields)
            inner = _sections(section.model_fields[step].annotation) if step in siblings else iter(())
            section = next(inner, section)  # type: ignore[assignment]
    given, context = fault["input"], fault.get("ctx", {})
    if fault["type"] == "extra_forbidden":
        return f"unknown key {where!r}; {suggestion(str(fault['loc'][-1]), siblings)}"
    if fault["type"] == "missing":
        return f"the key {where!r} is missing"
    if fault["type"] == "literal_error" and (choices := re.findall(r"'([^']*)'", context["expected"])):
        alike = [choice for choice in choices if choice.lower() == str(given).lower()]
        return str(unknown(where, str(given), alike or choices))
    for bound, words in BOUNDS.items():
        if bound in context:
            return f"{where} is {given}, but must be {words} {context[bound]:g}"
    shown = "" if isinstance(given, list | dict) else f" is {given!r}"
    return f"{where}{shown}: {fault['msg'].removeprefix('Value error, ')}"


def _read(path: Path) -> tuple[dict[str, Any], dict[str, Any]]:
    text = read_text(path, MAX_BYTES)
    try:
        # YAML 1.2, as DVC reads it. YAML 1.1 would take 2e-05 for a string.
        content = YAML(typ="safe", pure=True).load(text)
    except (YAMLError, ValueError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        place = f", line {mark.line + 1}" if mark else ""
        raise InputError(f"{path}{place}: not valid YAML: {getattr(error, 'problem', error)}") from error
    if not isinstance(content, dict) or not isinstance(presets := content.pop("presets", None) or {}, dict):
        raise InputError(f"{path} must hold `key: value` settings, with `presets` as a mapping of names")
    for name in presets:
        if name in ("default", "store") or not re.fullmatch(r"[a-z][a-z0-9_]*", str(name)):
            raise InputError(f"{path}: {name!r} cannot name a preset; use lower-case letters, digits and _")
    return content, {"default": {}} | presets


def load_params(path: Path, preset: str = "default") -> Params:
    """Every preset is held to the schema, and not only the one that is asked for."""
    base, presets = _read(path)
    if preset not in presets:
        raise unknown("preset", str(preset), presets)
    checked = {}
    for name, changes in presets.items():
        try:
            checked[name] = Params.model_validate(_merged(base, changes or {}))
        except ValidationError as error:
            raise InputError(f"{path}{'' if name == 'default' else f', preset {name}'}: {_explain(error)}") from error
    return checked[preset]
