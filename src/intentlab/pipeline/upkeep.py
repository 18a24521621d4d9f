"""Keeping a preset's folders to what its plan wants."""

import shutil

from intentlab.pipeline import runner
from intentlab.pipeline.plan import Plan
from intentlab.provenance import records


def forget_unsound(plan: Plan) -> None:
    """Drop the record of each result that is damaged or stale, or rests on one, so that Snakemake rebuilds it."""
    dropped: set[str] = set()
    for job in plan.jobs.values():
        record = plan.layout.record(job.name)
        unsound = any(parent.name in dropped for parent in job.parents) or records.problems(job, plan.layout)
        if unsound:
            dropped.add(job.name)
            record.unlink(missing_ok=True)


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
