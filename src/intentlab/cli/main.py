"""The `intentlab` command. Nothing heavy is imported before the arguments are read."""

import json
import os
import sys
import warnings
from argparse import Namespace
from collections.abc import Sequence
from contextlib import redirect_stdout
from importlib import import_module

from intentlab.cli.commands import parse
from intentlab.cli.signals import ending_on_signals
from intentlab.errors import InputError


def _prepare(options: Namespace) -> None:
    """Apply the options that hold for the whole process."""
    if device := getattr(options, "device", None):
        import_module("intentlab.devices").use_device(device)
    if plugins := getattr(options, "plugin", None):
        import_module("intentlab.plugins").load_plugins(plugins)


def main(argv: Sequence[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    as_json = "--json" in argv
    os.environ.setdefault("OMP_WAIT_POLICY", "passive")  # or torch's idle threads spin on the cores that physics needs
    try:
        options = parse(argv)
        # Whatever a library prints is not part of the answer.
        with ending_on_signals(), redirect_stdout(sys.stderr), warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: print(f"warning: {message}", file=sys.stderr)
            _prepare(options)
            answer = getattr(import_module(f"intentlab.cli.{options.module}"), options.command)(options)
    except (InputError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        if as_json:
            print(json.dumps({"error": str(error)}))
        return 2
    except KeyboardInterrupt:
        return 130
    shown, encoding = answer.as_json() if options.json else answer.text, sys.stdout.encoding or "utf-8"
    try:
        print(shown.encode(encoding, "backslashreplace").decode(encoding), flush=True)
    except BrokenPipeError:  # as with `| head`. Python would try the pipe again on its way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return answer.status


if __name__ == "__main__":
    sys.exit(main())
