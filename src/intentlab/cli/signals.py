"""Ending a command on SIGTERM or Ctrl-C: promptly, tidily and with no child left behind."""

import os
import signal
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import psutil

GRACE_SECONDS = 3.0


def _kill_descendants() -> None:
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            child.kill()


def _unwind(number: int, _: Any) -> None:
    _kill_descendants()
    raise KeyboardInterrupt if number == signal.SIGINT else SystemExit(128 + number)


def _enforce(arrivals: socket.socket, handled: list[signal.Signals], unwound: threading.Event) -> None:
    """Python runs a handler only between its own instructions, so a long call into a library needs this thread."""
    with arrivals:
        while arrived := arrivals.recv(1):
            if arrived[0] in handled and not unwound.wait(GRACE_SECONDS):
                _kill_descendants()
                os._exit(128 + arrived[0])


@contextmanager
def ending_on_signals() -> Iterator[None]:
    """Within the block, either signal raises, so that unfinished files are removed. After a grace period it kills."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    handled = [number for number in (signal.SIGTERM, signal.SIGINT) if signal.getsignal(number) != signal.SIG_IGN]
    (arrivals, wakeup), unwound = socket.socketpair(), threading.Event()
    wakeup.setblocking(False)
    threading.Thread(target=_enforce, args=(arrivals, handled, unwound), daemon=True).start()
    earlier_wakeup = signal.set_wakeup_fd(wakeup.fileno(), warn_on_full_buffer=False)
    earlier = {number: signal.signal(number, _unwind) for number in handled}
    try:
        yield
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)
        signal.set_wakeup_fd(earlier_wakeup)
        unwound.set()
        wakeup.close()
