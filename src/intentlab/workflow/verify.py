"""Checking a preset's results against its parameters, its code and their own hashes."""

import os
import random
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from intentlab import progress
from intentlab.cores import ONE_THREAD
from intentlab.provenance.layout import REPORT, Layout, rule_of
from intentlab.provenance.records import Ledger, Problem, Record, hash_folder
from intentlab.workflow import upkeep
from intentlab.workflow.keys import Step
from intentlab.workflow.study import Study


@dataclass(frozen=True)
class Verification:
    preset: str
    checked: int
    recomputed: list[str]
    problems: list[Problem]


def _changed_items(record: Record, step: Step) -> list[str]:
    """Name the gathered items, such as cases, that were added, changed or removed since the job ran."""
    if not step.gathers:
        return []
    then = {slug for name in record.inputs for slug in name.split("/")[3:]}
    now = {slug for items in step.gathers for slug in items}
    return [f"{name} in {step.part}" for name in sorted({slug.rpartition("-")[0] for slug in then ^ now})]


def _changes(record: Record, step: Step) -> str:
    changed = [f"parameter {name}" for name, value in step.values.items() if record.params.get(name) != value]
    changed += ["code"] * (record.code != step.code.key)
    changed += ["libraries"] * (not step.code.libraries.items() <= record.libraries.items())
    changed += ["files read"] * (not step.assets.items() <= record.assets.items())
    return f"changed since: {', '.join(changed or _changed_items(record, step)) or 'inputs'}"


def _stale(study: Study, ledger: Ledger, last_jobs: list[str]) -> list[Problem]:
    """Results that lie under another key than their rule has today, or in place of one of `last_jobs`."""
    steps, found = {step.rule: step for step in study.steps}, []
    places = {tuple(name.split("/")[:2]) for name in last_jobs if not ledger.record(name)}
    for name in upkeep.keyed_jobs(study.layout):
        replaced = tuple(name.split("/")[:2]) in places
        if (
            (record := ledger.record(name))
            and (step := steps.get(record.rule))
            and (replaced or not upkeep.is_current(name, [step.key]))
        ):
            found.append(Problem("stale", str(study.layout.result(name)), _changes(record, step)))
        elif record and study.rewired(record):
            found.append(Problem("stale", str(study.layout.result(name)), "changed since: inputs"))
    return sorted(found, key=lambda problem: problem.detail.endswith(": inputs"))


def recomputed(record: Record, layout: Layout) -> list[Problem]:
    """Run a job again on one thread, as the workflow does, and with an empty cache, so that CLIP really runs."""
    path = str(layout.result(record.name))
    with tempfile.TemporaryDirectory() as scratch:
        done = subprocess.run(
            [sys.executable, "-m", "intentlab.workflow.job", layout.preset, record.name, scratch],
            cwd=layout.root,
            env=os.environ | ONE_THREAD | {"INTENTLAB_CACHE": f"{scratch}/cache"},
            capture_output=True,
            text=True,
        )
        if done.returncode:
            return [Problem("missing", path, f"it could not be recomputed: {done.stderr.strip()[-300:]}")]
        again = hash_folder(Path(scratch) / "out")
    differing = [name for name in again | record.files if again.get(name) != record.files.get(name)]
    return [Problem("altered", f"{path}/{name}", "recomputing it gives another result") for name in differing]


def verify(study: Study, recompute: int = 0, seed: int | None = None) -> Verification:
    """A report that was built from some parts only is held to those."""
    ledger = Ledger(layout := study.layout)
    reports = [ledger.record(name) for name in upkeep.keyed_jobs(layout) if rule_of(name) == REPORT]
    lacking = {
        part for report in filter(None, reports) for part, included in report.params["parts"].items() if not included
    }
    parts = [part for part in study.sections if part not in lacking]
    last_jobs = [*(job for part in parts for job in study.jobs_of(part)), study.report_on(parts)]
    apart = [step.key for step in study.steps if step.part not in (*study.parts, "{part}", REPORT)]
    others = [name for name in upkeep.keyed_jobs(layout) if upkeep.is_current(name, apart)]
    problems, names = _stale(study, ledger, last_jobs), ledger.lineage([*last_jobs, *others])
    for name in names:
        place = layout.result("/".join(name.split("/")[:2]))
        if ledger.record(name) or not any(Path(problem.path).is_relative_to(place) for problem in problems):
            problems += ledger.problems(name)
    unsound = upkeep.to_redo(study, names, [REPORT])
    sound = [record for name in names if name not in unsound and (record := ledger.record(name))]
    chosen = random.Random(seed).sample(sound, min(recompute, len(sound)))
    problems += [problem for record in progress.shown(chosen, "recomputing") for problem in recomputed(record, layout)]
    return Verification(layout.preset, len(names), [record.name for record in chosen], problems)
