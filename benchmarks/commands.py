"""Time every command and Python function on a small and a large input, each in a new process with an empty cache.

python benchmarks/commands.py                    writes the table to benchmarks/commands.md
python benchmarks/commands.py --small [NAME …]   tries only the small inputs, of those names, and writes nothing
"""

import argparse
import inspect
import os
import platform
import re
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from command_cases import COMMANDS, FUNCTIONS, Case
from timing import children_seconds

import intentlab
from intentlab import cores
from intentlab.cli import commands
from intentlab.reporting.wording import counted

ROOT, TABLE = Path(__file__).parents[1], Path(__file__).with_suffix(".md")
FAILED = "it failed"
PEER = "python -c 'import torch, open_clip'"
TIMED_STATEMENT = """
import os, time
import numpy as np
import intentlab
from intentlab import {name}
{before}
def clocks(): return np.array([time.perf_counter(), time.process_time() + sum(os.times()[2:4])])
started = clocks()
{timed}
print(*clocks() - started)
"""


@dataclass(frozen=True)
class Seconds:
    wall: float
    processor: float  # of all threads and child processes


def run(command: list[str], case: Case, scratch: str) -> str:
    """Run in `scratch`, or in the repository if the case needs one of its presets, and return the output."""
    command = [part.replace("{root}", str(ROOT)) for part in command]
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    environment = os.environ | {"INTENTLAB_CACHE": f"{scratch}/.cache", "PATH": path}
    done = subprocess.run(
        command, cwd=ROOT if case.preset else scratch, env=environment, capture_output=True, text=True
    )
    done.check_returncode()
    return done.stdout


def time_command(case: Case) -> Seconds:
    with tempfile.TemporaryDirectory() as scratch:
        run(["bash", "-ec", case.before], case, scratch)
        wall, used = time.perf_counter(), children_seconds()
        run(["bash", "-ec", case.timed], case, scratch)
        return Seconds(time.perf_counter() - wall, children_seconds() - used)


def time_function(name: str, case: Case) -> Seconds:
    with tempfile.TemporaryDirectory() as scratch:
        script = TIMED_STATEMENT.format(name=name, before=case.before, timed=case.timed)
        return Seconds(*map(float, run([sys.executable, "-c", script], case, scratch).split()[-2:]))


def processor() -> str:
    info = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", info.read_text() if info.is_file() else "")
    return named[1] if named else platform.machine()


def require_all_cases() -> None:
    functions = {name for name in intentlab.__all__ if inspect.isfunction(getattr(intentlab, name))}
    if missing := (set(commands.COMMANDS) - set(COMMANDS)) | (functions - set(FUNCTIONS)):
        sys.exit(f"benchmarks/command_cases.py has no case for {', '.join(sorted(missing))}")


def row(name: str, size: str, case: Case, is_command: bool, peer: Seconds) -> str:
    shown = case.timed.replace("{root}/", "").replace("|", "\\|")
    if case.preset and not (ROOT / "data" / case.preset / "records").is_dir():
        cells = f"not timed, since the preset `{case.preset}` is not built | | "
    else:
        try:
            taken = time_command(case) if is_command else time_function(name, case)
            cells = f"{taken.wall:.3f} | {taken.processor:.3f} | {taken.wall / peer.wall:.2f}"
        except subprocess.CalledProcessError as error:
            print(error.stdout, error.stderr, file=sys.stderr)
            cells = f"{FAILED} with status {error.returncode} | | "
    print(line := f"| {name} | {size} | `{shown}` | {cells} |", flush=True)
    return line


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--small", nargs="*", metavar="NAME")
    only = parser.parse_args().small
    require_all_cases()
    peer, sizes = time_command(Case(PEER)), ["small", "large"] if only is None else ["small"]
    lines = [
        "# Times of the commands and functions\n",
        f"`python benchmarks/commands.py` wrote this page on {counted(cores.granted(), 'core')} of this processor: "
        f"{processor()}. Each row is one run in a new process, with an empty cache and the models already downloaded. "
        "A command's time includes starting Python, and a function's starts after its import and its preparation, "
        "which `command_cases.py` shows. A name with no large row has no input that grows. "
        f"The last column is the ratio to `{PEER}`, which took {peer.wall:.1f} s in the same run.",
    ]
    for title, named in {"Commands": COMMANDS, "Python functions": FUNCTIONS}.items():
        lines += [
            f"\n## {title}\n",
            "| name | input | what runs | seconds | processor seconds | ratio |",
            "|---" * 6 + "|",
        ]
        for name, cases in named.items():
            if not only or name in only:
                lines += [row(name, *one, named is COMMANDS, peer) for one in zip(sizes, cases, strict=False)]
    if only is None:
        TABLE.write_text("\n".join(lines) + "\n")
        print(f"Wrote {TABLE}")
    if any(FAILED in line for line in lines):
        sys.exit("Some cases failed, and their output is above.")


if __name__ == "__main__":
    main()
