"""What the rules and DVC's stages call: `python -m intentlab.pipeline PRESET JOB`.

JOB is RULE/KEY, `finished` to report on the parts that are built, or `keys` to write the plan's keys for DVC.
"""

import argparse
import sys
from pathlib import Path

from filelock import FileLock

from intentlab import files
from intentlab.errors import InputError
from intentlab.pipeline import runner, upkeep
from intentlab.pipeline.plan import Plan, make_plan
from intentlab.provenance.jobs import Job


def _run(plan: Plan, job: Job, forced: str) -> None:
    if job.rule == "report":
        upkeep.prune(plan)
    runner.run(job, plan.layout, fresh=bool({"all", job.rule} & set(forced.split(","))))


def _perform(preset: str, name: str, forced: str, into: Path | None) -> None:
    plan = make_plan(Path(), preset)
    if name == "keys":
        keys = {part: job.key for part, job in (plan.parts | {"report": plan.full_report}).items()}
        files.write_json(plan.layout.report / "keys.json", keys)
    elif name == "finished":
        with FileLock(plan.layout.scratch("finished.lock")):  # or a report on fewer parts could land last
            _run(plan, plan.report(plan.finished_parts()), forced)
    elif name not in plan.jobs:
        raise InputError("params.yaml or the code changed while the workflow was running; run it again")
    elif into:
        runner.compute(plan.jobs[name], plan.layout, into / "out", into / "checkpoint.safetensors")
    else:
        _run(plan, plan.jobs[name], forced)


def main() -> int:
    parser = argparse.ArgumentParser()
    parser.add_argument("preset")
    parser.add_argument("name")
    parser.add_argument("--forced", default="", help="rules to compute even where the store has the result")
    parser.add_argument("--into", type=Path, help="compute into this folder, and change nothing else")
    try:
        _perform(**vars(parser.parse_args()))
    except (InputError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
