"""The user's files that went into the keys. One that changes during a run would put a result under the wrong key."""

import functools
import os
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from intentlab import cache
from intentlab.errors import InputError
from intentlab.user_code import is_users

UNWATCHED = ("params.yaml", "Snakefile", "*.smk", "*.pyc", ".snakemake/*")  # no job reads these


def _stamp(path: str) -> list[int]:
    return [(status := os.stat(path)).st_size, status.st_mtime_ns] if os.path.isfile(path) else []


class Watched:
    """Notes the files of the study and of its plug-ins that Python opens while the Snakefile is parsed."""

    def __init__(self) -> None:
        self.stamps: dict[str, list[int]] = {}
        self._folders, self._cache = [Path.cwd()], cache.folder().absolute()
        _watching()[:] = [self]

    def notice(self, path: Path) -> None:
        is_near = any(map(path.is_relative_to, self._folders)) and not path.is_relative_to(self._cache)
        if is_near and is_users(str(path)) and not any(map(path.match, UNWATCHED)):
            self.add([path])

    def add(self, paths: Iterable[str | Path]) -> None:
        for path in map(os.path.abspath, paths):
            self.stamps.setdefault(path, _stamp(path))

    def also_beside(self, paths: Iterable[str]) -> None:
        self._folders += [Path(path).expanduser().resolve().parent for path in paths]

    def close(self) -> None:
        _watching().clear()


@functools.cache
def _watching() -> list[Watched]:
    """Those that are told of each file that is read. A hook can never be removed, so a process gets only one."""
    watching: list[Watched] = []

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and isinstance(arguments[0], str | os.PathLike) and "r" in (arguments[1] or ""):
            for one in watching:
                one.notice(Path(os.path.abspath(arguments[0])))

    sys.addaudithook(hook)
    return watching


def require_unchanged(stamps: Mapping[str, list[int]]) -> None:
    if changed := [path for path, stamp in stamps.items() if _stamp(path) != stamp]:
        raise InputError(f"{changed[0]} changed while the workflow was running; run it again")
