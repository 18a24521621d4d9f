"""Checking a preset's results against its parameters, its code and their own hashes."""

import os
import random
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from intentlab import progress
from intentlab.pipeline.plan import Plan
from intentlab.provenance import records
from intentlab.provenance.jobs import Job, lineage
from intentlab.provenance.records import Problem, Record


@dataclass(frozen=True)
class Verification:
    preset: str
    checked: int
    recomputed: list[str]
    problems: list[Problem]


def _left_over(plan: Plan) -> dict[str, Record]:
    """Records of jobs that today's plan does not hold."""
    found = {
        f"{p.parent.name}/{p.stem}": records.read_record(p) for p in sorted(plan.layout.data.glob("records/*/*.json"))
    }
    return {name: record for name, record in found.items() if record and name not in plan.jobs}


def _changes(job: Job, record: Record) -> list[str]:
    differing = [key for key in job.params | record["params"] if job.params.get(key) != record["params"].get(key)]
    changed = {
        "code": record["code"] != job.code.key,
        "libraries": not job.code.libraries.items() <= record["libraries"].items(),
        "files read": record["assets"] != job.assets,
        "inputs": set(record["inputs"]) != {parent.name for parent in job.parents},
    }
    return [f"parameter {key}" for key in differing] + [what for what, differs in changed.items() if differs]


def _recompute(job: Job, plan: Plan) -> list[Problem]:
    """On one thread, as the workflow runs it, and with an empty cache, so that CLIP really runs."""
    record, path = records.read_record(plan.layout.record(job.name)), str(plan.layout.result(job.name))
    with tempfile.TemporaryDirectory() as scratch:
        settings = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
        done = subprocess.run(
            [sys.executable, "-m", "intentlab.pipeline", plan.layout.preset, job.name, "--into", scratch],
            cwd=plan.layout.root,
            env=os.environ | settings | {"INTENTLAB_CACHE": f"{scratch}/cache"},
            capture_output=True,
            text=True,
        )
        if done.returncode:
            return [Problem("missing", path, f"it could not be recomputed: {done.stderr.strip()[-300:]}")]
        again, before = records.hash_folder(Path(scratch) / "out"), record["files"] if record else {}
    differing = [name for name in again | before if again.get(name) != before.get(name)]
    return [Problem("altered", f"{path}/{name}", "recomputing it gives another result") for name in differing]


def verify(plan: Plan, recompute: int = 0, seed: int | None = None) -> Verification:
    """A report that was built from some parts only is held to those."""
    left_over = _left_over(plan)
    reports = [record["params"] for record in left_over.values() if record["rule"] == "report"]
    jobs = lineage(plan.report(set(plan.parts) - set(reports[0]["absent"])) if reports else plan.full_report)
    problems: list[Problem] = []
    sound: dict[str, Job] = {}
    for job in jobs:
        found = records.problems(job, plan.layout)
        earlier = {name: _changes(job, record) for name, record in left_over.items() if record["rule"] == job.rule}
        if earlier and not plan.layout.record(job.name).exists():
            name = min(earlier, key=lambda name: len(earlier[name]))
            found = [Problem("stale", str(plan.layout.result(name)), f"changed since: {', '.join(earlier[name])}")]
            del left_over[name]
        problems += found
        if not found and job.rule != "report" and all(parent.name in sound for parent in job.parents):
            sound[job.name] = job
    chosen = random.Random(seed).sample(list(sound.values()), min(recompute, len(sound)))
    problems += [problem for job in progress.shown(chosen, "recomputing") for problem in _recompute(job, plan)]
    return Verification(plan.layout.preset, len(jobs), [job.name for job in chosen], problems)
