"""Each part's tables, figures and pages."""

from pathlib import Path
from typing import Any

from intentlab.reporting import audit_section as audits
from intentlab.reporting import case_section as cases
from intentlab.reporting import edit_section as edits
from intentlab.reporting import study_section as studies
from intentlab.reporting import word_section as words
from intentlab.reporting.edit_data import by_pair
from intentlab.reporting.study_data import Runs
from intentlab.stages.context import Context


def _with_folders(job: Context, name: str) -> list[tuple[Any, Path]]:
    return list(zip(job.results(name), job.inputs.get(name, []), strict=True))


def edit_section(job: Context) -> None:
    results = {kind: job.results(kind) for kind in ("published", "held_out", "guarded", "evaluated", "films")}
    pairs = by_pair(results, job.inputs["films"])
    job.save(edits.build(job.out, job.results("agent")[0], pairs, job.results("surveys")).description())


def case_section(job: Context) -> None:
    found = list(zip(job.params["cases"], job.results("cases"), job.inputs["cases"], strict=True))
    job.save(cases.build(job.out, job.results("agent")[0], found).description())


def word_section(job: Context) -> None:
    agent = job.results("agent")[0]
    job.save(words.build(job.out, agent, _with_folders(job, "steered"), _with_folders(job, "audits")).description())


def audit_section(job: Context) -> None:
    job.save(audits.build(job.out, _with_folders(job, "audits")).description())


def study_section(job: Context) -> None:
    runs, (name, title) = Runs(job.results("runs"), job.inputs["runs"]), job.params.values()
    job.save(studies.build(job.out, name, title, runs, _with_folders(job, "audits")).description())
