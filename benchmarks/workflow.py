"""What Snakemake itself costs on the default preset: python benchmarks/workflow.py FOLDER [--light] [--cores N]

With --light the study has the same jobs, but they search, collect and train for less time.
"""

import argparse
import resource
import subprocess
import sys
import time
from pathlib import Path

import psutil
from ruamel.yaml import YAML
from timing import seconds

from intentlab import files
from intentlab.settings.params import load_params
from intentlab.workflow.template import lay_out

SNAKEMAKE = [sys.executable, "-m", "snakemake"]


def lighten(path: Path) -> None:
    params, smoke = (files.plain(load_params(path, preset)) for preset in ("default", "smoke"))
    params |= {name: smoke[name] for name in ("collection", "observer")} | {"video": {"size": 64, "stride": 50}}
    params["bisection"] |= {"max_steps": 2}
    params["guarded"] |= {"rounds": 0, "confirmation_seeds": 2}
    params["training"] |= {"rollouts": 1, "labelling": {"first": 16, "refit": 4, "budget": 16, "check": 4}}
    params["studies"] = [study | {"steps": 256} for study in params["studies"]]
    YAML().dump(params, path)


def build(folder: Path, cores: str) -> tuple[float, float]:
    """The CPU seconds of Snakemake's own process, and of the whole build."""
    run = psutil.Popen([*SNAKEMAKE, "--cores", cores], cwd=folder)
    while run.status() != psutil.STATUS_ZOMBIE:
        time.sleep(1)
    own = sum(run.cpu_times()[:2])
    assert run.wait() == 0
    return own, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def main(folder: Path, light: bool, cores: str) -> None:
    if not folder.exists():
        lay_out(folder)
        if light:
            lighten(folder / "params.yaml")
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
    parser.add_argument("--light", action="store_true")
    parser.add_argument("--cores", default="all")
    main(**vars(parser.parse_args()))
