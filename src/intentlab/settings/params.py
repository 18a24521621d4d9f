"""params.yaml: its sections, and presets laid over them."""

import re
from contextlib import suppress
from copy import copy
from dataclasses import fields
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, JsonValue, TypeAdapter, ValidationError
from ruamel.yaml import YAML, YAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode

from intentlab.csv_input import read_text
from intentlab.errors import InputError, unknown
from intentlab.settings import editing
from intentlab.settings.auditing import AuditSettings, Collection
from intentlab.settings.base import Device, Distinct, Text, explain, settings
from intentlab.settings.encoders import ClipSettings
from intentlab.settings.pretraining import Recipe
from intentlab.settings.training import BehaviourTrial, Experiment, TrainingSettings

MAX_BYTES, MAX_VALUES, MAX_DEPTH = 1_000_000, 200_000, 30


@settings
class Params:
    """A method's section that is left out has its defaults. A part that is left out is not run."""

    version: Annotated[int, Field(ge=1, le=2)] = 2
    plugins: Annotated[tuple[Text, ...], Distinct] = ()
    device: Device = "auto"
    agent: editing.AgentSettings = editing.AgentSettings()
    clip: ClipSettings = ClipSettings()
    pairs: editing.Pairs | None = None
    embedding: editing.Embedding = editing.Embedding()
    bisection: editing.Bisection = editing.Bisection()
    guarded: editing.Guard | None = editing.Guard()
    observer: editing.ObserverSettings | None = editing.ObserverSettings()
    evaluation: editing.Evaluation = editing.Evaluation()
    video: editing.Video = editing.Video()
    cases: Annotated[tuple[editing.Case, ...], Field(max_length=100)] = ()
    words: editing.WordsSettings = editing.WordsSettings()
    collection: Collection = Collection()
    audits: Annotated[tuple[AuditSettings, ...], Field(max_length=100), Distinct] = ()
    training: TrainingSettings = TrainingSettings()
    studies: Annotated[tuple[Experiment, ...], Field(max_length=100)] = ()
    behaviours: Annotated[tuple[BehaviourTrial, ...], Field(max_length=5)] = ()
    walker_training: Recipe = Recipe()
    extra: dict[str, JsonValue] | None = None  # for rules of the user's own

    def __post_init__(self) -> None:
        for kind in ("cases", "studies", "behaviours"):
            names = [entry.name for entry in getattr(self, kind)]
            if twice := [name for name in names if names.count(name) > 1]:
                raise InputError(f"two {kind} are called {twice[0]!r}")
        if self.guarded and self.guarded.objective == "observer" and self.observer is None:
            raise InputError("guarded.objective is 'observer', so observer cannot be null")
        if self.guarded is None and (guarded := [case for case in self.cases if case.method == "guarded"]):
            raise InputError(f"the case {guarded[0].name} is guarded, so guarded cannot be null")
        if (window := max((audit.frames.pooled for audit in self.audits), default=1)) > self.collection.segment_length:
            raise InputError(f"a window of {window} frames needs a collection.segment_length of at least {window}")

    @property
    def papers(self) -> list[str]:
        """The papers of which some part is asked for."""
        return ["IIP"] * bool(self.pairs or self.cases) + ["InfeRL"] * bool(self.audits or self.studies)

    def with_method(self, case: editing.Case) -> editing.CaseEdit:
        return editing.CaseEdit(case, **{case.method: getattr(self, case.method)})


def _size(node: Node, known: dict[int, int], depth: int = 0) -> int:
    """How many values a node stands for, counted without building them: nested aliases multiply."""
    if id(node) not in known:
        inner = [] if isinstance(node, ScalarNode) else node.value
        inner = list(chain(*inner)) if isinstance(node, MappingNode) else inner
        known[id(node)] = 1 + sum(_size(one, known, depth + 1) for one in inner) if depth < MAX_DEPTH else MAX_VALUES
    return known[id(node)]


@cache
def _parsed(text: str) -> Any:
    """YAML 1.2, as DVC reads it. YAML 1.1 would take 2e-05 for a string."""
    yaml = YAML(typ="safe", pure=True)
    with suppress(RecursionError):
        if (node := yaml.compose(text)) is None or _size(node, {}) <= MAX_VALUES:
            return node and yaml.constructor.construct_document(node)
    raise ValueError(f"with its aliases written out it is over {MAX_VALUES:,} values or {MAX_DEPTH} levels")


def _merged(base: Any, changes: Any) -> Any:
    """Mappings merge key by key. Lists and all else are replaced."""
    if not (isinstance(base, dict) and isinstance(changes, dict)):
        return changes
    return base | {key: _merged(base.get(key), value) for key, value in changes.items()}


def _without_empty_sections(sections: Any) -> Any:
    """A heading with nothing under it counts as left out. For `guarded` and `observer`, null turns them off."""
    if not isinstance(sections, dict):
        return sections
    optional = {field.name for field in fields(Params)} - {"guarded", "observer"}
    return {name: value for name, value in sections.items() if value is not None or name not in optional}


def _migrated(written: Any) -> Any:
    """In version 1, goals went by pictures alone, and through the same model as audits and training.

    The guarded search stopped at its target, and `walker` was the agent that is now called `walker-v1`.
    """
    if not isinstance(written, dict) or written.get("version") not in (1, "1"):
        return written
    words = {"clip": written.get("clip") or {}, "descriptions": False}
    if isinstance(guarded := written.get("guarded", {}), dict):
        written = written | {"guarded": {"aim": guarded.get("target", editing.Guard.target)} | guarded}
    if isinstance(agent := written.get("agent"), dict) and agent.get("name") == "walker":
        written = written | {"agent": agent | {"name": "walker-v1"}}
    return written | {"version": 1, "words": _merged(words, written.get("words") or {})}


def read_presets(path: Path) -> tuple[dict[str, Any], dict[str, Any]]:
    """The sections as they are written, and each preset's changes to them."""
    text = read_text(path, MAX_BYTES)
    try:
        content = copy(_parsed(text))
    except (YAMLError, ValueError) as error:
        mark = getattr(error, "problem_mark", None)
        place = f", line {mark.line + 1}" if mark else ""
        cause = "it has no-break spaces; type plain ones" if "\xa0" in text else getattr(error, "problem", error)
        raise InputError(f"{path}{place}: not valid YAML: {cause}") from error
    if not isinstance(content, dict) or not isinstance(presets := content.pop("presets", None) or {}, dict):
        raise InputError(f"{path} must hold `key: value` settings, with `presets` as a mapping of names")
    for name in presets:
        if name in ("default", "store") or not re.fullmatch(r"[a-z][a-z0-9_]*", str(name)):
            raise InputError(f"{path}: {name!r} cannot name a preset; use lower-case letters, digits and _")
    return content, {"default": {}} | {name: changes or {} for name, changes in presets.items()}


def load_params(path: Path, preset: str = "default") -> Params:
    """Every preset is checked, and not only the one that is asked for."""
    base, presets = read_presets(path)
    if preset not in presets:
        raise unknown("preset", str(preset), presets)
    checked, adapter = {}, TypeAdapter(Params)
    for name, changes in presets.items():
        try:
            checked[name] = adapter.validate_python(_migrated(_without_empty_sections(_merged(base, changes))))
        except ValidationError as error:
            where = "" if name == "default" else f", preset {name}"
            raise InputError(f"{path}{where}: {explain(error, Params)}") from error
    return checked[preset]
