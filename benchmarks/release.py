"""A fifth of version 0.1.0's default preset, built by that version and by this one: python benchmarks/release.py

Both build the same params.yaml, with an empty cache, so both have that version's walker, encoder, steps and labels.
Run it in a clone with its history, after `pip install seaborn`, which 0.1.0 needs. Times are processor time.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from ruamel.yaml import YAML
from timing import children_seconds, compare

from intentlab.bodies.walker.tasks import STANDARD
from intentlab.workflow.template import lay_out

ROOT, RELEASE = Path(__file__).parents[1], "80e9a89"
PARTS = ("editing", "cases", "words", "audits", "published", "fixed_horizon")


def a_fifth(params: dict) -> dict:
    params["pairs"]["tasks"] = list(STANDARD[::5])
    params["cases"] = params["cases"][::5]
    params["words"] |= {name: params["words"][name][::5] for name in ("postures", "audits")}
    params["collection"] |= {name: params["collection"][name] // 5 for name in ("episodes", "segments")}
    params["training"]["seeds"] = params["training"]["seeds"][::5]
    return params


def build(folder: Path, source: Path, part: str) -> float:
    own = {"INTENTLAB_CACHE": str(folder / "cache"), "PYTHONPATH": str(source)}
    before = children_seconds()
    subprocess.run([sys.executable, "-m", "snakemake", part], cwd=folder, env=os.environ | own, check=True)
    return children_seconds() - before


def main(scratch: Path) -> None:
    old, new, yaml = scratch / "old", scratch / "new", YAML(typ="safe")
    subprocess.run(["git", "clone", "--quiet", ROOT, old], check=True)
    subprocess.run(["git", "checkout", "--quiet", RELEASE], cwd=old, check=True)
    lay_out(new)
    params = a_fifth(yaml.load(old / "params.yaml"))
    for folder in old, new:
        yaml.dump(params, folder / "params.yaml")
    ours, theirs = [], []
    for part in PARTS:
        ours.append(build(new, ROOT / "src", part))
        theirs.append(build(old, old / "src", part))
        compare(part, ours[-1], "0.1.0", theirs[-1])
    compare("all parts", sum(ours), "0.1.0", sum(theirs))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as made:
        main(Path(made))
