"""What the Snakefile needs from a plan."""

import os
import shlex
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from intentlab.errors import InputError
from intentlab.pipeline import upkeep
from intentlab.pipeline.plan import make_plan
from intentlab.provenance.jobs import Job, lineage

_held: list[FileLock] = []


def _wait_for_other_runs(path: Path) -> None:
    """Snakemake's own lock outlives `kill -9`. This one is the kernel's, and ends with the process."""
    _held.append(lock := FileLock(path))
    try:
        lock.acquire(timeout=0)
    except Timeout:
        print("Another run of this preset is under way. Waiting for it to end.", file=sys.stderr)
        lock.acquire()


class Study:
    """A preset's jobs as the file patterns and input functions of rules."""

    def __init__(self, workflow: Any, config: dict[str, Any]) -> None:
        try:
            if others := sorted(set(config) - {"preset"}):
                raise InputError(
                    f"--config takes only 'preset', not {others[0]!r}: DVC would record the results under the wrong "
                    "parameters. Edit params.yaml, or use `dvc exp run -S KEY=VALUE`."
                )
            self.plan = make_plan(Path(), str(config.get("preset", "default")))
        except InputError as error:
            print(f"error: {error}", file=sys.stderr, flush=True)
            os._exit(2)  # Snakemake would wrap an exception in a traceback
        self.layout, self.preset = self.plan.layout, self.plan.layout.preset
        if workflow.is_main_process and not workflow.output_settings.dryrun:
            _wait_for_other_runs(self.layout.data / "scratch" / "run.lock")
            upkeep.forget_unsound(self.plan)
        elif workflow.is_main_process:
            for job in upkeep.unsound(self.plan):
                if self.layout.record(job.name).exists():
                    print(f"{job.name} is damaged or stale, and a real run will rebuild it.", file=sys.stderr)
        # A job that the user forces is computed, where otherwise the store would serve it.
        asked = workflow.dag_settings
        self.forced = (
            "all" if asked and asked.forceall else ",".join(["none", *sorted(asked.forcerun if asked else ())])
        )
        self.gpus = int(os.environ.get("INTENTLAB_GPU") == "1")
        self.agent_gpus = self.gpus * (self.plan.body == "humanoid")
        in_conda = any(method.name == "CONDA" for method in workflow.deployment_settings.deployment_method)
        self.command = f"{'python' if in_conda else shlex.quote(sys.executable)} -m intentlab.pipeline {self.preset}"

    def result(self, rule: str) -> str:
        return str(self.layout.result(f"{rule}/{{key}}"))

    def record(self, rule: str) -> str:
        return str(self.layout.record(f"{rule}/{{key}}"))

    @staticmethod
    def job(wildcards: Any, output: Any) -> str:
        return f"{Path(output.record).parent.name}/{wildcards.key}"

    def log(self, rule: str) -> str:
        return f"logs/{self.preset}/{rule}/{{key}}.log"

    def records(self, *jobs: Job) -> list[str]:
        """Of the jobs and all that they rest on, so that no missing result is passed over."""
        return [str(self.layout.record(job.name)) for job in lineage(*jobs)]

    def inputs(self, rule: str, flag: Callable[[str], str]) -> Callable[[Any], dict[str, list[str]]]:
        def named(wildcards: Any) -> dict[str, list[str]]:
            job = self.plan.jobs[f"{rule}/{wildcards.key}"]
            return {
                name: [flag(str(self.layout.record(one.name))) for one in jobs] for name, jobs in job.inputs.items()
            }

        return named
