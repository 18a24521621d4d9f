"""Ten times the pairs, and ten times the frames, beside the small size: python benchmarks/scaling.py"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from ruamel.yaml import YAML

from intentlab import files
from intentlab.settings.params import load_params
from intentlab.workflow.template import lay_out

TASKS = ["move-ego-0-0", "move-ego-0-1", "move-ego-low-0-0", "sitonground", "kneel", "bow", "move-ego-180-1", "legsup"]


def build(scale: int, part: str) -> tuple[float, int]:
    """The seconds that the part's jobs took with an empty cache, and the most megabytes that one held."""
    with tempfile.TemporaryDirectory() as scratch:
        lay_out(folder := Path(scratch))
        params = files.plain(load_params(folder / "params.yaml", "smoke"))
        params["pairs"] |= {"tasks": TASKS, "per_task": 5} if scale > 1 else {"tasks": TASKS[:4], "per_task": 1}
        params["collection"] |= {"episodes": 4 * scale, "segments": 8 * scale}
        YAML().dump(params, folder / "params.yaml")
        place = {"cwd": folder, "env": os.environ | {"INTENTLAB_CACHE": f"{scratch}/cache"}}
        subprocess.run([sys.executable, "-m", "snakemake", part], check=True, capture_output=True, **place)
        records = [files.read_json(path) for path in folder.glob("data/default/records/**/*.json")]
    return sum(record["seconds"] for record in records), max(record["memory_mb"] for record in records)


if __name__ == "__main__":
    for part in ("editing", "audits"):
        (small, _), (large, memory) = build(1, part), build(10, part)
        print(f"{part}: ten times the size takes {large / small:.1f} times as long, and at most {memory} MB a job")
