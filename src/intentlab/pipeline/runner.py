"""Running one job, so that its result is either whole and recorded or not there."""

import importlib
import shutil
import time
from pathlib import Path

from filelock import FileLock

from intentlab import files
from intentlab.errors import InputError
from intentlab.pipeline.rules import FUNCTIONS
from intentlab.provenance import records
from intentlab.provenance.jobs import Job, Layout, lineage
from intentlab.provenance.records import Record
from intentlab.provenance.trace import write_bundle
from intentlab.stages.context import Context

REPORT_FOLDERS = ("tables", "figures", "pages")


def compute(job: Job, layout: Layout, out: Path, checkpoint: Path) -> Record:
    """Call the rule's function, with its result going to `out`."""
    for parent in job.parents:
        if found := records.problems(parent, layout):
            raise InputError(f"{found[0].path} is {found[0].kind}; run snakemake again, which will rebuild it")
    started = time.perf_counter()
    inputs = {name: [layout.result(parent.name) for parent in jobs] for name, jobs in job.inputs.items()}
    context = Context(job.params, inputs, out, checkpoint)
    if job.rule == "report":
        context.records.update(
            {one.name: records.read_record(layout.record(one.name)) for one in lineage(*job.parents)}
        )
    module, _, function = FUNCTIONS[job.rule].rpartition(".")
    out.mkdir(parents=True)
    getattr(importlib.import_module(module), function)(context)
    record = records.make_record(job, layout, out, context.models, time.perf_counter() - started)
    if job.rule == "report":
        write_bundle(out, context.records | {job.name: record})
        record["files"] = records.hash_folder(out)
    return record


def _from_store(job: Job, layout: Layout, out: Path) -> Record | None:
    stored = layout.stored(job.name)
    record = records.read_record(stored / "record.json")
    if record is None or record["inputs"] != records.input_hashes(job, layout):
        return None
    if any(records.file_problems(record, stored / "result")):
        return None
    shutil.copytree(stored / "result", out)
    return record


def keep(name: str, layout: Layout, result: Path, record: Record) -> None:
    """Put a spare copy in the store."""
    stored = layout.stored(name)
    shutil.rmtree(stored, ignore_errors=True)
    shutil.copytree(result, stored / "result")
    files.write_json(stored / "record.json", record)


def _place(out: Path, target: Path) -> None:
    shutil.rmtree(target, ignore_errors=True)
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.move(out, target)


def _publish(out: Path, layout: Layout) -> None:
    """Replace what the report owns, and leave other files beside it alone. The front page comes last."""
    shutil.rmtree(layout.data / "records" / "report", ignore_errors=True)
    for old in (layout.report / "index.html", layout.report / "metrics.json", *layout.report.glob("edits_*.csv")):
        old.unlink(missing_ok=True)
    for folder in REPORT_FOLDERS:
        (out / folder).mkdir(exist_ok=True)
        _place(out / folder, layout.report / folder)
    for path in sorted(out.iterdir(), key=lambda path: path.name == "index.html"):
        files.write_bytes(layout.report / path.name, path.read_bytes())


def run(job: Job, layout: Layout, fresh: bool = False) -> None:
    """Unless `fresh`, a result that is already here or in the store is not computed again."""
    scratch = layout.scratch(job.name)
    lock = layout.stored(f"report/{layout.preset}" if job.rule == "report" else job.name).with_suffix(".lock")
    out = scratch / "out"
    # A job can outlive a killed Snakemake, and another preset can want the same result.
    with FileLock(lock):
        if not fresh and not records.problems(job, layout):
            return
        shutil.rmtree(out, ignore_errors=True)
        record = None if fresh else _from_store(job, layout, out)
        if record is None:
            record = compute(job, layout, out, scratch / "checkpoint.safetensors")
            if job.rule != "report":
                keep(job.name, layout, out, record)
        layout.record(job.name).unlink(missing_ok=True)
        if job.rule == "report":
            _publish(out, layout)
        else:
            _place(out, layout.result(job.name))
        files.write_json(layout.record(job.name), record)
        shutil.rmtree(scratch)
