"""What the rules and DVC's stages call: `python -m intentlab.pipeline PRESET JOB`.

JOB is RULE/KEY, `finished` to report on the parts that are built, or `keys` to write the plan's keys for DVC.
"""

import argparse
import sys
from pathlib import Path

from intentlab import files
from intentlab.errors import InputError
from intentlab.pipeline import runner, upkeep
from intentlab.pipeline.plan import make_plan


def _perform(preset: str, name: str, forced: str, into: Path | None) -> None:
    plan = make_plan(Path(), preset)
    if name == "keys":
        keys = {part: job.key for part, job in (plan.parts | {"report": plan.full_report}).items()}
        files.write_json(plan.layout.report / "keys.json", keys)
        return
    job = plan.report(plan.finished_parts()) if name == "finished" else plan.jobs.get(name)
    if job is None:
        raise InputError("params.yaml or the code changed while the workflow was running; run it again")
    if into:
        runner.compute(job, plan.layout, into / "out", into / "checkpoint.safetensors")
        return
    if job.rule == "report":
        upkeep.prune(plan)
    runner.run(job, plan.layout, fresh=bool({"all", job.rule} & set(forced.split(","))))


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
