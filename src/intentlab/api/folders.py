"""Where a call leaves its results. Earlier ones are never overwritten."""

import os
import time
import uuid
from pathlib import Path

from intentlab.errors import InputError


def new_folder(command: str) -> Path:
    """Named by the time, and never by a user's text."""
    return Path("runs") / f"{command}-{time.strftime('%Y%m%d-%H%M%S')}-{uuid.uuid4().hex[:4]}"


def empty_folder(out: str | Path) -> Path:
    folder = Path(out)
    there = next(path for path in (folder.absolute(), *folder.absolute().parents) if path.exists())
    if not there.is_dir() or not os.access(there, os.W_OK):
        raise InputError(f"{there} is not a folder that can be written to; name another for the results")
    if folder.exists() and any(not path.name.startswith(".") for path in folder.iterdir()):
        raise InputError(f"{folder} is not empty; name a new folder, so that nothing is overwritten")
    return folder
