"""What Snakemake itself costs on the default preset: python benchmarks/workflow.py FOLDER [--hollow] [--cores N]

With --hollow every job leaves 1 MB of noise in 20 files, with its record, in place of its work. Snakemake then
does all that it does in a real build, in a few minutes.
"""

import argparse
import resource
import subprocess
import sys
import time
from pathlib import Path

import psutil
from timing import seconds

from intentlab.workflow.template import lay_out

SNAKEMAKE = [sys.executable, "-m", "snakemake"]
HOLLOW_JOB = """
import os
from intentlab.provenance import runner
from intentlab.workflow.job import main

def write_noise(job, offered):
    for name in [*job.writes.values(), *map(str, range(20))]:
        (offered["out"] / name).write_bytes(os.urandom(50_000))

runner._call = write_noise
main(snakemake)
"""


def build(folder: Path, cores: str) -> tuple[float, float]:
    """The CPU seconds of Snakemake's own process, and of the whole build."""
    run = psutil.Popen([*SNAKEMAKE, "--cores", cores], cwd=folder)
    while run.status() != psutil.STATUS_ZOMBIE:
        time.sleep(1)
    own = sum(run.cpu_times()[:2])
    assert run.wait() == 0
    return own, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def main(folder: Path, hollow: bool, cores: str) -> None:
    if not folder.exists():
        lay_out(folder)
        if hollow:
            (folder / "workflow/scripts/step.py").write_text(HOLLOW_JOB)
        own, whole = build(folder, cores)
        print(f"Snakemake's own process: {own:.1f} of {whole:.0f} CPU seconds, or {own / whole:.2%}")
    idle, bare = (
        min(seconds(lambda c=c: subprocess.run(c, cwd=folder, check=True, capture_output=True)) for _ in range(3))
        for c in ([*SNAKEMAKE, "--dry-run"], [*SNAKEMAKE, "--version"])
    )
    print(f"a dry run with nothing to do: {idle:.1f} s, {idle / bare:.1f} times `snakemake --version`")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a new one; in one that is built, only the dry run is timed")
    parser.add_argument("--hollow", action="store_true")
    parser.add_argument("--cores", default="all")
    main(**vars(parser.parse_args()))
