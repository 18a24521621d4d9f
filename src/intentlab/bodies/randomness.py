"""Noticing draws from the process's global random generators, which episodes that run together would share."""

import pickle
import random
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

import numpy as np

from intentlab.errors import InputError


def global_states() -> dict[str, Any]:
    numpys = np.random.get_state(legacy=False)  # noqa: NPY002
    states = {"np.random": pickle.dumps(numpys, 5), "random": random.getstate()}
    if torch := sys.modules.get("torch"):
        states["torch"] = torch.get_rng_state().numpy().tobytes()
    return states


@contextmanager
def undoing_global_draws() -> Iterator[None]:
    """Put the global generators back as they were before the block."""
    numpys, pythons, torch = np.random.get_state(legacy=False), random.getstate(), sys.modules.get("torch")  # noqa: NPY002
    with torch.random.fork_rng(devices=[]) if torch else nullcontext():
        yield
    np.random.set_state(numpys)  # noqa: NPY002
    random.setstate(pythons)


@contextmanager
def leaving_global_generators(culprit: str, advice: str) -> Iterator[None]:
    """Raise an InputError that names `culprit` if the block changes the state of NumPy's, Python's or torch's."""
    before = global_states()
    yield
    after = global_states()
    if used := [name for name, state in before.items() if after[name] != state]:
        raise InputError(
            f"{culprit} draws from the global generator of {used[0]}, so an episode would depend on "
            f"which others run beside it; {advice}"
        )
