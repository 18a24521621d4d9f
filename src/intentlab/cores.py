"""How many cores this process may use."""

import os


def granted() -> int:
    """Snakemake and Slurm grant threads through OMP_NUM_THREADS. Without it, every core is ours."""
    available = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    asked = os.environ.get("OMP_NUM_THREADS", "")
    return max(1, min(int(asked), available)) if asked.isdigit() else available
