"""Timing two ways of doing one thing, in one run."""

import resource
import time
from collections.abc import Callable


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def children_seconds() -> float:
    """Return the processor time of the child processes that have ended."""
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def compare(what: str, ours: float, peer: str, theirs: float) -> None:
    print(f"{what}: {ours:.3g} s, against {theirs:.3g} s for {peer}: {theirs / ours:.3g} times as fast", flush=True)
