"""Hashes of the weights and values that a user's function holds, which are equal on every machine."""

import hashlib
import inspect
import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import fields, is_dataclass
from functools import partial
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from intentlab.user_code import as_array, is_users


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)


def is_array(value: Any) -> bool:
    return hasattr(type(value), "__array__") and not isinstance(value, np.generic)


def _contents(value: Any, names: set[str]) -> Iterable[Any]:
    """What `value` leads to. Of an object, that is the attributes among `names`, to which a function adds its own."""
    if isinstance(value, FunctionType):
        names.update(own := set(_names(value.__code__)))
        outer = value.__globals__ if is_users(value.__code__.co_filename) else {}
        cells = [cell.cell_contents for cell in value.__closure__ or () if not repr(cell).endswith("empty>")]
        return [*cells, value.__defaults__, value.__kwdefaults__, *(outer[name] for name in sorted(own & set(outer)))]
    if isinstance(value, MethodType):
        return value.__func__, value.__self__
    if isinstance(value, partial):
        return value.func, value.args, value.keywords
    if isinstance(value, property | staticmethod | classmethod):
        return [value.fget if isinstance(value, property) else value.__func__]
    if isinstance(value, Mapping):
        return list(value.values())
    if isinstance(value, list | tuple):
        return value
    if isinstance(value, ModuleType) and not is_users(getattr(value, "__file__", None) or "<frozen"):
        return ()
    used = sorted(names | {"__call__", "__wrapped__", "forward"})
    found = [inspect.getattr_static(value, name, None) for name in used]
    if hasattr(type(value), "named_parameters"):  # a torch module, whose layers are looked up by other means
        methods = [f for f in found if isinstance(f, FunctionType) and is_users(f.__code__.co_filename)]
        loose = [one for module in value.modules() for one in vars(module).values() if is_array(one)]
        return [*methods, *value.parameters(), *value.buffers(), *loose]
    if is_dataclass(value) and not isinstance(value, type):
        found += [getattr(value, field.name) for field in fields(value)]
    return found


def held_by(holder: Any) -> list[Any]:
    """All that a function or object can reach through closures, defaults, globals and the attributes that it names."""
    names: set[str] = set()
    while True:
        known, found, waiting = len(names), {}, [holder]
        while waiting:
            if id(value := waiting.pop()) not in found:
                found[id(value)] = value
                if not is_array(value) and not isinstance(value, int | float | str | bytes | os.PathLike | None):
                    waiting += _contents(value, names)
        if len(names) == known:
            return list(found.values())


def hash_arrays(arrays: Iterable[Any]) -> str:
    """A hash of the arrays' shapes and values, whatever their order, device and library."""
    digests = set()
    for array in map(as_array, arrays):
        if not array.dtype.hasobject:
            digests.add(hashlib.sha256(repr(array.shape).encode() + array.tobytes()).digest())
    return hashlib.sha256(b"".join(sorted(digests))).hexdigest()


def hash_values(holder: Any) -> str:
    """A hash of the arrays, numbers and words that `holder` can reach. Absolute paths differ between machines."""
    held = held_by(holder)
    plain = [v for v in held if isinstance(v, int | float | np.generic) or (type(v) is str and not os.path.isabs(v))]
    return hash_arrays([*filter(is_array, held), np.array(sorted(set(map(repr, plain))))])
