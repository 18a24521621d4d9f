"""Whole commands with an empty cache, beside starting Python with torch: python benchmarks/commands.py"""

import os
import subprocess
import sys
import tempfile

from timing import seconds

import intentlab
from intentlab import cores

COMMANDS = (
    ["--help"],
    ["edit", "move-ego-low-0-0", "--avoid", "kneel"],
    ["edit", "move-ego-0-2", "--avoid", "move-ego-0-2~small_control"],  # which the bound rules out
    ["edit", "lieonground-up~dont_move", "--avoid", "lieonground-up"],  # which takes a long search
    ["tune", "crouch-0"],
    ["edit", "move-ego-0-2", "--avoid", "move-ego-0-1", "--method", "bisection"],
    ["rollout", "text:a person sitting on the floor"],
    ["rollout", "text:walk, then sit down"],
    ["rollout", "text:crouch without kneeling"],
    ["rollout", "text:a person curled up in a ball"],  # which goes by pictures
    ["edit", "move-ego-low-0-1", "--avoid", "text:a person sitting"],
)


def cold(*arguments: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        place = {"cwd": folder, "env": os.environ | {"INTENTLAB_CACHE": folder}}
        return seconds(lambda: subprocess.run([sys.executable, *arguments], check=True, capture_output=True, **place))


def main() -> None:
    peer = cold("-c", "import torch, open_clip")
    print(f"{cores.granted()} cores; importing torch and open_clip takes {peer:.1f} s")
    for command in COMMANDS:
        taken = cold("-m", "intentlab.cli.main", *command)
        print(f"intentlab {' '.join(command)}: {taken:.2f} s, {taken / peer:.2f} times that", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        os.environ["INTENTLAB_CACHE"] = folder
        intentlab.embed("text:a person standing")
        print(
            "a new sentence to a task vector, once loaded: "
            f"{seconds(lambda: intentlab.embed('text:a person bowing')):.2f} s"
        )


if __name__ == "__main__":
    main()
