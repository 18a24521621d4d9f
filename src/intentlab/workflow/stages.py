"""DVC's stages, written from the rules: one for each part, with the sections of params.yaml that it reads."""

import io
import os
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq

from intentlab import files
from intentlab.errors import InputError
from intentlab.provenance.folders import set_aside
from intentlab.provenance.layout import REPORT
from intentlab.provenance.records import digest
from intentlab.provenance.trace import BUNDLE
from intentlab.settings.editing import METHODS
from intentlab.settings.params import read_presets
from intentlab.workflow import packs
from intentlab.workflow.study import PARAMS, SHARED_PART, Study, one_message

OURS = "written by `intentlab stages`"  # the `meta` of our stages. Any others in the file are the user's.


def stage_file(preset: str) -> Path:
    """A plain `dvc repro` runs just the default preset."""
    return Path("dvc.yaml" if preset == "default" else f"presets/{preset}/dvc.yaml")


def is_versioned(preset: str) -> bool:
    """Whether DVC is running, or has recorded this preset before."""
    return "DVC_ROOT" in os.environ or stage_file(preset).with_suffix(".lock").exists()


def _is_written(name: str, settings: Any) -> bool:
    section, _, rest = name.partition(".")
    return isinstance(settings, dict) and section in settings and (not rest or _is_written(rest, settings[section]))


def _written(sections: set[str], preset: str) -> list[str]:
    """Those of the settings that params.yaml spells out, itself or in the preset. DVC fails on any other."""
    base, presets = read_presets(PARAMS)
    widest = sorted(name for name in sections if "." not in name or name.partition(".")[0] not in sections)
    overlaid = [f"presets.{preset}.{name}" for name in widest if _is_written(name, presets[preset])]
    return [name for name in widest if _is_written(name, base)] + overlaid


def _on_one_line(value: Any) -> Any:
    value.fa.set_flow_style()
    return value


def _outs(paths: Iterable[Path], in_git: bool = False) -> list[dict[str, Any]]:
    """DVC must not delete them before a stage runs, since Snakemake writes only what has changed."""
    flags = {"cache": False, "persist": True} if in_git else {"persist": True}
    return [{path.as_posix(): _on_one_line(CommentedMap(flags))} for path in paths]


def _stages(study: Study, parts: list[str]) -> dict[str, dict[str, Any]]:
    preset, report = study.layout.preset, study.layout.report
    other = preset != "default"

    def after(part: str, earlier: list[str]) -> list[str]:
        return [path.as_posix() for path in (report / "keys" / part, *map(study.layout.pack, earlier))]

    stages: dict[str, dict[str, Any]] = {
        "keys": {
            "cmd": "intentlab stages" + f" --preset {preset}" * other,
            "always_changed": True,
            "outs": _outs((report / "keys" / part for part in [*parts, REPORT]), in_git=True),
        }
    }
    for part in parts:
        uses_agent = part != SHARED_PART and any(SHARED_PART in step.ancestors for step in study.parts[part])
        named = _written({name for step in study.parts[part] for name in step.sections}, preset)
        stages[part] = {
            "cmd": "snakemake --config" + f" preset={preset}" * other + f" part={part}",
            "deps": after(part, [SHARED_PART] * uses_agent),
            **({"params": _on_one_line(CommentedSeq(named))} if named else {}),
            "outs": _outs([study.layout.pack(part)]),
        }
    shown = [part for part in parts if part != SHARED_PART]
    summaries = [f"edits_{method}.csv" for method in METHODS if not other or "editing" in parts]
    stages[REPORT] = {
        "cmd": "snakemake" + f" {' '.join(map(study.target_of, shown))} --config preset={preset}" * other,
        "deps": after(REPORT, shown),
        "outs": _outs([study.layout.pack(REPORT)])
        + _outs((report / name for name in (BUNDLE, *summaries)), in_git=True),
        "metrics": _outs([report / "metrics.json"], in_git=True),
    }
    return {name: {"meta": OURS} | ({"wdir": "../.."} if other else {}) | one for name, one in stages.items()}


def _update(present: CommentedMap, wanted: dict[str, Any], dropped: Iterable[str]) -> None:
    """Change just what differs, so that the rest keeps its place and its comments."""
    for name in dropped:
        del present[name]
    for earlier, (name, value) in zip([None, *wanted], wanted.items(), strict=False):
        if name not in present:
            present.insert(list(present).index(earlier) + 1 if earlier else len(present), name, value)
        elif isinstance(value, dict):
            _update(present[name], value, set(present[name]) - set(value))
        elif present[name] != value:
            present[name] = value


def write_stages(study: Study) -> tuple[list[str], dict[str, Any]]:
    """Bring the preset's stages in line with its rules. Returns its parts, and our stages as they were before.

    The default preset has a stage for every part. Another has one for each part that is or was built.
    """
    yaml, path = YAML(), stage_file(study.layout.preset)
    yaml.indent(mapping=2, sequence=4, offset=2)
    yaml.width = 120
    content = yaml.load(path) if path.exists() else {}
    present = content.setdefault("stages", CommentedMap())
    before = {name: dict(stage) for name, stage in present.items() if stage.get("meta") == OURS}
    listed = {*study.built(), *before}
    parts = [part for part in study.parts if study.layout.preset == "default" or part in listed]
    if not set(parts) - {SHARED_PART} and study.layout.preset != "default":
        raise InputError(f"no part of the preset {study.layout.preset} is built, so there is nothing to version")
    if (stages := _stages(study, parts)) != before:
        if taken := set(stages) & set(present) - set(before):
            raise InputError(f"your stage {min(taken)!r} in {path} has the name of a part; rename it")
        _update(present, stages, dropped=set(before) - set(stages))
        yaml.dump(content, text := io.StringIO())
        if path.exists() and path.read_text().count("#") > text.getvalue().count("#"):
            print(f"{path} lost a comment, and is kept as {set_aside(path, Path())}", file=sys.stderr)
        files.write_text(path, text.getvalue())
    return parts, before


def keep_stages_current(study: Study) -> None:
    """After a build of a preset that DVC versions, and unless DVC itself is running."""
    if stage_file(study.layout.preset).exists() and "DVC_ROOT" not in os.environ:
        with one_message():
            write_stages(study)


def write_keys(study: Study) -> list[str]:
    """DVC's stage `keys`. It leaves a file for each part, which changes with anything that the part depends on.

    A `dvc repro` that called this goes on with the stages that it read before, so those must still be able to run.
    """
    parts, before = write_stages(study)
    if "DVC_ROOT" in os.environ:
        packs.mark_damaged(study.layout)
    for part in {*parts, *before, REPORT} - {"keys"}:
        jobs = [study.report_on(parts)] if part == REPORT else study.jobs_of(part) if part in parts else []
        files.write_text(study.layout.report / "keys" / part, digest(jobs)[:16] + "\n")
        if not jobs:
            study.layout.pack(part).mkdir(parents=True, exist_ok=True)
    base, presets = read_presets(PARAMS)
    named = [name for stage in before.values() for name in stage.get("params", ())]
    if gone := [name for name in named if not _is_written(name, base | {"presets": presets})]:
        raise InputError(
            f"params.yaml now leaves out {gone[0]!r}, so {stage_file(study.layout.preset)} has been written again. "
            "Repeat your DVC command."
        )
    return parts
