"""Keeping a preset's folders to what its plan wants."""

import shutil

from intentlab.pipeline import runner
from intentlab.pipeline.plan import Plan
from intentlab.provenance import records
from intentlab.provenance.jobs import Job


def unsound(plan: Plan) -> list[Job]:
    """The jobs whose results are missing, damaged or stale, or rest on one that is."""
    found: dict[str, Job] = {}
    for job in plan.jobs.values():
        if any(parent.name in found for parent in job.parents) or records.problems(job, plan.layout):
            found[job.name] = job
    return list(found.values())


def forget_unsound(plan: Plan) -> None:
    """Snakemake rebuilds a result whose record is gone."""
    for job in unsound(plan):
        plan.layout.record(job.name).unlink(missing_ok=True)


def prune(plan: Plan) -> None:
    """Move results that the plan no longer wants to the store, from where a later plan can take them back."""
    layout = plan.layout
    for folder in sorted((layout.data / "results").glob("*/*")):
        if (name := f"{folder.parent.name}/{folder.name}") not in plan.jobs:
            record = records.read_record(layout.record(name))
            if record and not (layout.stored(name) / "record.json").exists():
                runner.keep(name, layout, folder, record)
            layout.record(name).unlink(missing_ok=True)
            shutil.rmtree(folder)
