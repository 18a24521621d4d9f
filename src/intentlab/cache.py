"""The user's cache, which several processes may share. Anything in it can be deleted."""

import functools
import hashlib
import json
import os
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from platformdirs import user_cache_path

from intentlab import files
from intentlab.arrays import Array

CHECKSUM_SIZE = 32


def folder() -> Path:
    return Path(os.environ.get("INTENTLAB_CACHE") or user_cache_path("intentlab"))


def key_of(*parts: object) -> str:
    """A hash of arrays, by their whole content, and of other values, by their `repr`."""
    digest = hashlib.sha256()
    for part in parts:
        if isinstance(part, np.ndarray):
            digest.update(ascii((part.shape, part.dtype.str)).encode() + part.tobytes())
        else:
            digest.update(ascii(part).encode() + b"\0")
    return digest.hexdigest()


@functools.cache
def _say_unwritable(root: Path, reason: str | None) -> None:
    print(f"Nothing is cached, because {root} cannot be written ({reason}). Set INTENTLAB_CACHE.", file=sys.stderr)


class Cache:
    """One file an entry, renamed into place, so it needs no lock. A damaged or unreadable entry reads as absent."""

    def __init__(self, name: str) -> None:
        self._root, self._name = folder(), name

    def _path(self, key: str) -> Path:
        return self._root / self._name / key[:2] / key

    def get(self, key: str) -> bytes | None:
        try:
            entry = self._path(key).read_bytes()
        except OSError:
            return None
        checksum, value = entry[:CHECKSUM_SIZE], entry[CHECKSUM_SIZE:]
        return value if checksum == hashlib.sha256(key.encode() + value).digest() else None

    def put(self, key: str, value: bytes) -> None:
        """A cache that is read-only or full costs time, and stops nothing."""
        try:
            files.write_bytes(self._path(key), hashlib.sha256(key.encode() + value).digest() + value)
        except OSError as error:
            _say_unwritable(self._root, error.strerror)

    def value(self, key: str, compute: Callable[[], Any]) -> Any:
        """The result of `compute`, in JSON's types. It is called only if the entry is absent."""
        if (entry := self.get(key)) is None:
            self.put(key, entry := json.dumps(files.plain(compute())).encode())
        return json.loads(entry)

    def arrays(self, key: str, compute: Callable[[], Mapping[str, Array]]) -> dict[str, Array]:
        """The same for named arrays."""
        if (entry := self.get(key)) is None:
            self.put(key, entry := safetensors.numpy.save({k: np.asarray(v, order="C") for k, v in compute().items()}))
        return safetensors.numpy.load(entry)


def large_file_sha256(path: Path) -> str:
    """The hash of a model file, remembered until the file is replaced or touched."""
    status = path.stat()
    signature = (str(path.resolve()), status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    return Cache("hashes").value(key_of(*signature), lambda: files.sha256(path))
