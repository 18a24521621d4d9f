"""Join the sections."""

import shutil

from intentlab import files
from intentlab.reporting.html import write_report
from intentlab.reporting.section import SectionContent
from intentlab.stages.context import RESULT, Context


def report(job: Context) -> None:
    sections, jobs = {}, {}
    for part, folder in zip(job.params["parts"], job.inputs.get("sections", []), strict=True):
        shutil.copytree(folder, job.out, ignore=shutil.ignore_patterns(RESULT, ".*"), dirs_exist_ok=True)
        sections[part], jobs[part] = (
            files.read_as(folder / RESULT, SectionContent),
            f"{folder.parent.name}/{folder.name}",
        )
    write_report(job.out, job.params["preset"], sections, jobs, job.params["absent"], job.records, ["IIP", "InfeRL"])
