"""Running one job, so that its result is either whole and recorded or known not to be."""

import inspect
import platform
import shutil
import sys
import time
from collections.abc import Callable
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from runpy import run_path
from typing import Any, get_origin, get_type_hints

from filelock import FileLock
from pydantic import TypeAdapter, ValidationError

from intentlab import files
from intentlab.errors import InputError
from intentlab.plugins import load_plugins
from intentlab.provenance import folders, trace
from intentlab.provenance.circumstances import circumstances
from intentlab.provenance.layout import REPORT, Layout
from intentlab.provenance.records import Job, Ledger, Record, digest, hash_folder, read_record


def _function(job: Job) -> Callable[..., Any]:
    load_plugins(job.plugins)
    home, _, name = job.function.rpartition(":")
    if home.endswith(".py"):  # a user's file, which can import those beside it
        sys.path.append(str(Path(home).parent))
        return run_path(home)[name]
    return getattr(import_module(home), name)


def _call(job: Job, offered: dict[str, Any]) -> Any:
    """Give the job's function what it names of its inputs, outputs, parameters and wildcards, in its own types."""
    function, arguments = _function(job), {}
    types, values = get_type_hints(function), job.wildcards | job.params | offered
    for name, parameter in inspect.signature(function).parameters.items():
        if name in job.reads:
            paths = list(map(Path, job.reads[name]))
            arguments[name] = paths if get_origin(types.get(name)) is list or paths[1:] else next(iter(paths), None)
        elif name in offered:
            arguments[name] = offered[name]
        elif name in values:
            try:
                arguments[name] = TypeAdapter(types.get(name, Any)).validate_python(values[name])
            except ValidationError as error:
                raise InputError(f"{name} is {values[name]!r}: {error.errors()[0]['msg']}") from error
        elif parameter.default is parameter.empty:
            raise InputError(f"{job.function} takes {name!r}, which its rule does not give")
    return function(**arguments)


def _parents(job: Job, ledger: Ledger) -> dict[str, Record]:
    names = dict.fromkeys(filter(None, (ledger.layout.maker(path) for paths in job.reads.values() for path in paths)))
    for problem in (problem for name in names for problem in ledger.problems(name)):
        raise InputError(f"{problem.path} is {problem.kind}; run snakemake with no target, which will rebuild it")
    return {name: record for name in names if (record := ledger.record(name))}


def compute(job: Job, ledger: Ledger, out: Path, checkpoint: Path) -> Record:
    """Call the job's function, with its files going to `out`. The function may return the models that it loaded."""
    parents, started = _parents(job, ledger), time.perf_counter()
    out.mkdir(parents=True)
    outputs = {argument: out / name for argument, name in job.writes.items()}
    loaded = _call(job, outputs | {"out": out, "checkpoint": checkpoint, "layout": ledger.layout})
    if absent := [name for name in job.writes.values() if not (out / name).is_file()]:
        raise InputError(f"{job.function} did not write {absent[0]}")
    models = {kind: model for parent in parents.values() for kind, model in parent.models.items()}
    described: dict[str, Any] = {name: getattr(job, name) for name in Job.__annotations__}
    described["libraries"] = job.libraries | {"python": platform.python_version()}
    return Record(
        **described,
        **circumstances(time.perf_counter() - started),
        inputs={name: digest(parent.files) for name, parent in parents.items()},
        models=models | (loaded if isinstance(loaded, dict) else {}),
        files=hash_folder(out),
    )


def _recalled(job: Job, ledger: Ledger, out: Path) -> Record | None:
    """The store's result, if it was made from the same inputs, perhaps for another part."""
    inputs = {name: digest(parent.files) for name, parent in _parents(job, ledger).items()}
    record = folders.from_store(job.rule, job.key, ledger.layout)
    if record is None or list(record.inputs.values()) != list(inputs.values()):
        return None
    folders.copy_files(record, ledger.layout.stored(job.rule, job.key) / "result", out)
    return replace(record, name=job.name, wildcards=job.wildcards, reads=job.reads, inputs=inputs)


def run(job: Job, layout: Layout, fresh: bool, check: Callable[[], None]) -> None:
    """Unless `fresh`, a result that the store holds is not computed again. `check` can refuse a new one."""
    scratch, is_report, ledger = layout.scratch(job.name), job.rule == REPORT, Ledger(layout)
    out, lock = scratch / "out", layout.stored(job.rule, layout.preset if is_report else job.key).with_suffix(".lock")
    with FileLock(lock):  # a job can outlive a killed Snakemake, and another preset can want the same result
        shutil.rmtree(out, ignore_errors=True)
        record = None if fresh or is_report else _recalled(job, ledger, out)
        if record is None:
            check()
            record = compute(job, ledger, out, scratch / "checkpoint.safetensors")
            check()
            if is_report:
                record = trace.add_bundle(record, out, ledger)
            else:
                folders.store(record, out, layout)
        before = read_record(layout.record(job.name))
        earlier = trace.published(layout.report) if is_report else before.files if before else {}
        files.write_json(layout.record(job.name), record)  # first, so that a kill leaves a result known to be damaged
        folders.place(out, record, earlier, layout)
        shutil.rmtree(scratch)
