"""The process of one job: what every rule's script calls, and `python -m intentlab.workflow.job` to redo one."""

import os
import sys
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from intentlab.devices import use_device
from intentlab.errors import InputError
from intentlab.provenance import runner
from intentlab.provenance.code import code_of
from intentlab.provenance.layout import REPORT, Layout, rule_of
from intentlab.provenance.records import Job, Ledger, digest
from intentlab.workflow.keys import KEY_LENGTH
from intentlab.workflow.watch import require_unchanged

FORCED = "INTENTLAB_FORCED_RULES"  # a variable of the environment, so that it reaches the jobs on a cluster


def _job(snakemake: Any, layout: Layout) -> Job:
    """Snakemake's job as ours. Anything that reaches it past its key is refused, since it could go stale unseen."""
    wildcards, params = dict(snakemake.wildcards.items()), dict(snakemake.params.items())
    step = params.pop("job")
    reads = {name: [paths] if isinstance(paths, str) else list(paths) for name, paths in snakemake.input.items()}
    if unkeyed := set(params) - set(step["keyed"]):
        raise InputError(f"the parameter {min(unkeyed)!r} is not in the rule's key; name it in step(params=…)")
    for path in snakemake.input:
        maker = layout.maker(path)
        if not (maker and rule_of(maker) in step["ancestors"]) and not {path, maker} & {
            *step["assets"],
            *step["assets"].values(),
        }:
            raise InputError(f"{path} is not in the rule's key; name it in step({'after' if maker else 'files'}=…)")
    (name, *others), own = set(map(layout.maker, snakemake.output)), {**wildcards, "part": None}
    if others or not name:
        raise InputError("a job's outputs must lie in one folder, under its rule's key")
    return Job(
        name=name,
        key=digest([step["key"], own])[:KEY_LENGTH],
        wildcards=wildcards,
        params=params,
        reads=reads,
        writes={} if step["rule"] == REPORT else {name: Path(path).name for name, path in snakemake.output.items()},
        **{field: step[field] for field in ("rule", "function", "assets", "code", "libraries", "plugins")},
    )


def _claim_gpu(layout: Layout, count: int) -> FileLock | None:
    """Show the job one of this machine's `count` GPUs that no other job holds. The lock lasts as long as it does."""
    cards = os.environ.get("CUDA_VISIBLE_DEVICES", ",".join(map(str, range(count)))).split(",")
    for number, card in enumerate(cards[:count]):
        try:
            (lock := FileLock(layout.stored("gpu", f"{number}.lock"))).acquire(timeout=0)
        except Timeout:
            continue
        os.environ["CUDA_VISIBLE_DEVICES"] = card
        return lock
    return None


def main(snakemake: Any) -> None:
    with Path(snakemake.log[0]).open("w") as log:
        for stream in (sys.stdout, sys.stderr):
            os.dup2(log.fileno(), stream.fileno())
    shared, gpus = snakemake.params.job, snakemake.resources.get("gpu")
    layout = Layout(shared["preset"])
    _held = _claim_gpu(layout, shared["gpus"]) if gpus else None
    use_device(shared["device"] if gpus else "cpu")
    try:
        job = _job(snakemake, layout)
        if ".py:" not in job.function and code_of([dotted := job.function.replace(":", ".")])[dotted].key != job.code:
            raise InputError("intentlab's code changed while the workflow was running; run it again")
        fresh = job.rule in os.environ.get(FORCED, "").split()
        runner.run(job, layout, fresh, check=lambda: require_unchanged(shared["watched"]))
    except (InputError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
    except KeyboardInterrupt:
        print("The job was interrupted.", file=sys.stderr)
        sys.exit(130)


if __name__ == "__main__":
    preset, name, scratch = sys.argv[1:]
    record = (ledger := Ledger(Layout(preset))).record(name)
    assert record is not None
    use_device("cuda" if record.device.startswith("cuda") else "cpu")
    runner.compute(record, ledger, Path(scratch, "out"), Path(scratch, "checkpoint.safetensors"))
