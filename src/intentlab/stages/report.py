"""Join the sections."""

import shutil

from intentlab import files
from intentlab.reporting.edit_results import results_table
from intentlab.reporting.html import write_report
from intentlab.reporting.tables import as_csv
from intentlab.stages.context import RESULT, Context


def report(job: Context) -> None:
    sections = {}
    for part, section, folder in zip(
        job.params["parts"], job.results("sections"), job.inputs.get("sections", []), strict=True
    ):
        shutil.copytree(folder, job.out, ignore=shutil.ignore_patterns(RESULT, ".*"), dirs_exist_ok=True)
        sections[part] = section | {"job": f"{folder.parent.name}/{folder.name}"}
    if job.params["preset"] == "default":  # dvc.yaml names these, so a method that did not run leaves a bare header
        for path in (job.out / f"edits_{method}.csv" for method in ("published", "bisection", "guarded")):
            if not path.exists():
                files.write_text(path, as_csv(results_table("", [])))
    write_report(job.out, job.params["preset"], sections, job.params["absent"], job.records)
