"""What the workflow itself costs on the default preset: python benchmarks/workflow.py FOLDER [--hollow] [--cores N]

With --hollow every job imports its function, and leaves 1 MB of noise in 20 files, with its record, in place of its
work. Snakemake then does all that it does in a real build, in about a minute. All times are processor time.
"""

import argparse
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

import psutil
from timing import children_seconds

from intentlab.provenance.layout import Layout
from intentlab.provenance.records import read_record
from intentlab.workflow.template import lay_out

SNAKEMAKE = [sys.executable, "-m", "snakemake"]
HOLLOW_JOB = """
import os
from intentlab.provenance import runner
from intentlab.workflow.job import main

def write_noise(job, offered):
    runner._function(job)
    for name in [*job.writes.values(), *map(str, range(20))]:
        (offered["out"] / name).write_bytes(os.urandom(50_000))

runner._call = write_noise
main(snakemake)
"""


def cost(command: list[str], folder: Path) -> float:
    before = children_seconds()
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return children_seconds() - before


def build(folder: Path, cores: str) -> tuple[float, float]:
    """The seconds of Snakemake's own process, and of the whole build."""
    before, run = children_seconds(), psutil.Popen([*SNAKEMAKE, "--cores", cores], cwd=folder)
    while run.status() != psutil.STATUS_ZOMBIE:
        time.sleep(1)
    own = sum(run.cpu_times()[:2])
    assert run.wait() == 0
    return own, children_seconds() - before


def imports_alone(folder: Path) -> tuple[int, float]:
    """The number of jobs, and what they would spend if each started an interpreter and imported its function."""
    layout = Layout("default", folder)
    homes = Counter(read_record(layout.record(name)).function.partition(":")[0] for name in layout.recorded())
    each = {home: cost([sys.executable, "-c", f"import intentlab.workflow.job, {home}"], folder) for home in homes}
    return homes.total(), sum(each[home] * count for home, count in homes.items())


def main(folder: Path, hollow: bool, cores: str) -> None:
    if not folder.exists():
        lay_out(folder)
        if hollow:
            (folder / "workflow/scripts/step.py").write_text(HOLLOW_JOB)
        own, whole = build(folder, cores)
        print(f"Snakemake's own process: {own:.1f} of {whole:.0f} s, or {own / whole:.2%}")
        if hollow:
            count, peer = imports_alone(folder)
            print(f"{count} jobs: {whole - own:.0f} s, against {peer:.0f} s for the imports of as many interpreters")
    idle, bare = (min(cost([*SNAKEMAKE, flag], folder) for _ in range(3)) for flag in ("--dry-run", "--version"))
    print(f"a dry run with nothing to do: {idle:.1f} s, {idle / bare:.1f} times `snakemake --version`")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a new one; in one that is built, only the dry run is timed")
    parser.add_argument("--hollow", action="store_true")
    parser.add_argument("--cores", default="all")
    main(**vars(parser.parse_args()))
