"""Running a rule's script in a fork of one process, which imports each library once for the whole build.

A new interpreter would spend up to five seconds on imports. Each job still has a process of its own.
"""

import atexit
import gc
import inspect
import os
import runpy
import signal
import socket
import subprocess
import sys
import tempfile
import traceback
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from multiprocessing import Pipe, get_context
from multiprocessing.connection import Connection
from typing import Any

from snakemake.exceptions import SpawnedJobError
from snakemake.iocontainers import Snakemake

from intentlab.cores import ONE_THREAD
from intentlab.provenance.code import source_hash

# Libraries that jobs import only once they need them. Once one job has, later ones find them loaded.
LATE_IMPORTS = ("torch", "torch._dynamo", "triton", "open_clip", "pandas", "gymnasium", "pygame", "huggingface_hub")
SCRIPT_ARGUMENTS = ("input", "output", "params", "wildcards", "threads", "resources", "log")
OWN_INTERPRETER = ("conda_env", "container_img", "env_modules", "bench_record", "shadow_dir")


class ForkServer:
    """Snakemake's end of the process that forks. It stays in Snakemake's process group, so both get a Ctrl-C."""

    def __init__(self) -> None:
        self._socket, theirs = socket.socketpair()
        self._shared = ["intentlab.workflow.job"]
        with theirs:
            command = [sys.executable, "-P", "-m", __name__, str(theirs.fileno()), source_hash()]
            server = subprocess.Popen(command, pass_fds=[theirs.fileno()], env=os.environ | ONE_THREAD)
        atexit.register(server.wait)
        atexit.register(self._socket.close)  # which runs first, and ends the server

    def in_place_of(self, rule: Any, function: str) -> Callable[..., None]:
        """A substitute for `rule.run_func`. A job that needs a GPU, more threads or other software goes to that."""
        as_script, home = rule.run_func, function.rpartition(":")[0]

        def run(*arguments: Any) -> None:
            given = inspect.signature(as_script).bind(*arguments).arguments
            needs = given["threads"], given["resources"].get("gpu", 0), given["resources"].get("tmpdir")
            if needs != (1, 0, tempfile.gettempdir()) or any(given[name] for name in OWN_INTERPRETER):
                return as_script(*arguments)
            job = Snakemake(*(given[name] for name in SCRIPT_ARGUMENTS), {}, rule.name, None)
            self._run(str(rule.script), job, self._shared if home.endswith(".py") else [*self._shared, home])

        return run

    def _run(self, script: str, job: Snakemake, modules: list[str]) -> None:
        ours, theirs = Pipe()
        try:
            with theirs:
                socket.send_fds(self._socket, [b"."], [theirs.fileno()])
            ours.send((script, job, modules))
            failed, imported = ours.recv()
            self._shared += imported
        except (EOFError, ConnectionError):
            with open(job.log[0], "a") as log:
                print("error: the job's process crashed or was killed, perhaps for lack of memory", file=log)
            failed = True
        if failed:
            raise SpawnedJobError  # for which Snakemake shows the job's log, and no traceback of its own


def _run_script(script: str, job: Snakemake, caller: Connection) -> None:
    signal.signal(signal.SIGINT, signal.default_int_handler)
    failed, absent = False, [name for name in LATE_IMPORTS if name not in sys.modules]
    try:
        runpy.run_path(script, {"snakemake": job})
    except SystemExit as ending:
        failed = bool(ending.code)
    except BaseException:
        failed = True
        traceback.print_exc()
    sys.stdout.flush()
    with suppress(BrokenPipeError):  # Snakemake was killed, and the job has finished without it
        caller.send((failed, [name for name in absent if name in sys.modules]))


def serve(requests: socket.socket, sources: str) -> None:
    """Fork for each connection that arrives, until Snakemake ends. `sources` is the hash of the code that it keyed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    while handles := socket.recv_fds(requests, 1, 1)[1]:
        with Connection(handles[0]) as caller, suppress(EOFError):
            script, job, modules = caller.recv()
            # Code that was edited during the run is not loaded here, where it would stay once the edit is undone.
            if not sys.modules.keys() >= set(modules) and source_hash() == sources:
                with suppress(Exception):  # the job meets the same fault, and has a log to report it in
                    list(map(import_module, modules))
            gc.freeze()  # or each job's collector would walk, and so copy, all that it shares with this process
            get_context("fork").Process(target=_run_script, args=(script, job, caller)).start()


if __name__ == "__main__":
    serve(socket.socket(fileno=int(sys.argv[1])), sys.argv[2])
