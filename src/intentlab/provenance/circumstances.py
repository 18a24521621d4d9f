"""What a record says of how its job ran. None of it is in a key."""

import os
import platform
import resource
import subprocess
import sys
from datetime import UTC, datetime
from typing import Any


def _git(*arguments: str) -> str | None:
    try:
        done = subprocess.run(["git", "--no-optional-locks", *arguments], capture_output=True, text=True, check=True)
    except (OSError, subprocess.CalledProcessError):
        return None
    return done.stdout.strip()


def _device() -> str:
    torch = sys.modules.get("torch")
    if torch and torch.cuda.is_initialized():
        return f"cuda ({torch.cuda.get_device_name()})"
    return f"cpu ({platform.machine()}, {os.environ.get('OMP_NUM_THREADS', 'all')} threads)"


def circumstances(seconds: float) -> dict[str, Any]:
    """Results don't make a tree dirty: only what they are made from does."""
    changes = _git("status", "--porcelain", "--", ".", ":!reports", ":!data", ":!*dvc.lock", ":!*dvc.yaml")
    return {
        "git": {"commit": _git("rev-parse", "HEAD"), "dirty": None if changes is None else bool(changes)},
        "device": _device(),
        "finished": datetime.now(UTC).isoformat(timespec="seconds"),
        "seconds": round(seconds, 2),
        "memory_mb": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> (20 if sys.platform == "darwin" else 10),
    }
