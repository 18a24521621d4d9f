"""What this machine can give its jobs."""

from contextlib import suppress
from pathlib import Path

import psutil

USABLE_SHARE = 0.9
CGROUPS = Path("/sys/fs/cgroup")


def memory_mb(own_groups: Path = Path("/proc/self/cgroup"), groups: Path = CGROUPS) -> int:
    """Most of the memory that is free now, within the limit of any container or cluster job that we are in."""
    limits = [psutil.virtual_memory().available]
    for line in own_groups.read_text().splitlines() if own_groups.exists() else ():
        own = Path(line.split(":", 2)[2].lstrip("/"))
        for group in (own, *own.parents):
            for limit in (groups / group / "memory.max", groups / "memory" / group / "memory.limit_in_bytes"):
                with suppress(OSError, ValueError):  # there is no such file, or it says "max"
                    limits.append(int(limit.read_text()))
    return int(USABLE_SHARE * min(limits) / 1e6)
