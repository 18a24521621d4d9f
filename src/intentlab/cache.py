"""The user's cache, which several processes may share. Anything in it can be deleted."""

import hashlib
import os
from pathlib import Path

from platformdirs import user_cache_path

from intentlab import files

CHECKSUM_SIZE = 32


def folder() -> Path:
    return Path(os.environ.get("INTENTLAB_CACHE") or user_cache_path("intentlab"))


class Cache:
    """One file an entry, renamed into place, so it needs no lock. A damaged entry reads as absent."""

    def __init__(self, name: str) -> None:
        self._folder = folder() / name

    def _path(self, key: str) -> Path:
        return self._folder / key[:2] / key

    def get(self, key: str) -> bytes | None:
        try:
            entry = self._path(key).read_bytes()
        except FileNotFoundError:
            return None
        checksum, value = entry[:CHECKSUM_SIZE], entry[CHECKSUM_SIZE:]
        return value if checksum == hashlib.sha256(key.encode() + value).digest() else None

    def put(self, key: str, value: bytes) -> None:
        files.write_bytes(self._path(key), hashlib.sha256(key.encode() + value).digest() + value)


def large_file_sha256(path: Path) -> str:
    """The hash of a model file, remembered until the file is replaced or touched."""
    status = path.stat()
    signature = (str(path.resolve()), status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    hashes, key = Cache("hashes"), hashlib.sha256(repr(signature).encode()).hexdigest()
    if (known := hashes.get(key)) is None:
        hashes.put(key, known := files.sha256(path).encode())
    return known.decode()
