"""Writing files whole or not at all, and reading the versioned formats back."""

import hashlib
import json
import os
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import fields, is_dataclass
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, TypeVar, Union, get_args, get_origin, get_type_hints

import numpy as np
import safetensors
import safetensors.numpy

from intentlab.arrays import Array
from intentlab.errors import InputError

T = TypeVar("T")


@contextmanager
def whole(path: Path) -> Iterator[Path]:
    """Yield a scratch path, which takes the name `path` only if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".partial-{uuid.uuid4().hex}{path.suffix}")
    try:
        yield scratch
        with scratch.open("rb") as written:
            os.fsync(written.fileno())
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write_bytes(path: Path, content: bytes) -> None:
    with whole(path) as scratch:
        scratch.write_bytes(content)


def write_text(path: Path, text: str) -> None:
    write_bytes(path, text.encode())


def plain(value: Any) -> Any:
    """`value` in JSON's types. An undefined number becomes null."""
    if isinstance(value, np.ndarray | np.generic):
        return plain(value.tolist())
    if is_dataclass(value):
        return {f.name: plain(getattr(value, f.name)) for f in fields(value) if f.metadata.get("stored", True)}
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, Path):
        return str(value)
    return None if isinstance(value, float) and not np.isfinite(value) else value


def write_json(path: Path, content: Any) -> None:
    write_text(path, json.dumps(plain(content), indent=1, ensure_ascii=False) + "\n")


def read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except (OSError, ValueError) as error:
        raise InputError(f"cannot read {path} as JSON: {error}") from error


def _rebuilt(kind: Any, value: Any) -> Any:
    """The inverse of `plain`. It takes null for NaN where the type says a number."""
    origin, arguments = get_origin(kind), get_args(kind)
    if origin in (Union, UnionType):
        kinds = [one for one in arguments if one is not NoneType]
        fitting = [one for one in kinds if not is_dataclass(one) or set(value or ()) <= {f.name for f in fields(one)}]
        return None if value is None and NoneType in arguments else _rebuilt((fitting or kinds)[0], value)
    if is_dataclass(kind):
        hints = get_type_hints(kind)
        unstored = {f.name: None for f in fields(kind) if not f.metadata.get("stored", True)}
        return kind(**unstored, **{name: _rebuilt(hints[name], item) for name, item in value.items()})  # type: ignore[operator]
    if kind is Array:
        return np.array(value, np.float32)
    if origin is dict:
        return {key: _rebuilt(arguments[1], item) for key, item in value.items()}
    if origin is tuple and arguments[-1] is not ...:
        return tuple(map(_rebuilt, arguments, value))
    if origin in (list, tuple):
        return origin(_rebuilt(arguments[0], item) for item in value)
    return np.nan if kind is float and value is None else value


def read_as(path: Path, kind: type[T]) -> T:
    """What `write_json` wrote from a dataclass, or a list of them. A field that is not stored comes back as None."""
    return _rebuilt(kind, read_json(path))


def read_versioned(path: Path, kind: str, version: int) -> dict[str, Any]:
    """A JSON file that declares itself as format `kind`, at the version that this code writes or an earlier one."""
    content = read_json(path)
    if not isinstance(content, dict) or content.get("format") != kind:
        raise InputError(f"{path} is not an {kind} file")
    if content.get("version") not in range(1, version + 1):
        raise InputError(
            f"{path} has format version {content.get('version')}, and this intentlab reads {version}; upgrade it"
        )
    return content


def write_arrays(path: Path, arrays: Mapping[str, Array]) -> None:
    write_bytes(path, safetensors.numpy.save({k: np.asarray(v, order="C") for k, v in arrays.items()}))


def read_arrays(path: Path) -> dict[str, Array]:
    try:
        return safetensors.numpy.load_file(path)
    except (OSError, safetensors.SafetensorError) as error:
        raise InputError(f"cannot read {path} as safetensors: {error}") from error


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
