"""How many cores this process may use."""

import os
from contextlib import AbstractContextManager
from functools import cache
from typing import Any

ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "NUMEXPR_NUM_THREADS"), "1")


def granted() -> int:
    """Snakemake and Slurm grant threads through OMP_NUM_THREADS. Without it, every core is ours."""
    available = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    asked = os.environ.get("OMP_NUM_THREADS", "")
    return max(1, min(int(asked), available)) if asked.isdigit() else available


@cache
def _blas() -> Any:
    import numpy  # noqa: F401 (it loads the library that is looked for)
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


def one_blas_thread() -> AbstractContextManager:
    """Return a context in which NumPy multiplies matrices on one thread, so the cores don't change its last bits."""
    return _blas().limit(limits=1)


def blas_kernels() -> list[str]:
    """Return the kinds of processor for which NumPy's matrix products were chosen. They decide the last bits."""
    return sorted({library.get("architecture", "") for library in _blas().info()} - {""})
