"""Hashes of the weights and values that a user's function holds, which are equal on every machine."""

import dis
import hashlib
import inspect
import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import fields, is_dataclass
from functools import partial
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from intentlab.user_code import as_array, is_users, is_users_function


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)


def _globals(function: FunctionType) -> list[Any]:
    steps = (step for code in _nested(function.__code__) for step in dis.get_instructions(code))
    return [function.__globals__.get(step.argval) for step in steps if step.opname == "LOAD_GLOBAL"]


def is_array(value: Any) -> bool:
    return hasattr(type(value), "__array__") and not isinstance(value, np.generic)


def _contents(value: Any, names: set[str]) -> Iterable[Any]:
    """What `value` leads to. Of an object, that is the attributes among `names`, to which a function adds its own."""
    if isinstance(value, FunctionType):
        names.update(name for code in _nested(value.__code__) for name in code.co_names)
        outer = _globals(value) if is_users_function(value) else []
        cells = [cell.cell_contents for cell in value.__closure__ or () if not repr(cell).endswith("empty>")]
        return [*cells, value.__defaults__, value.__kwdefaults__, *outer]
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
        own = [one for one in found if is_users_function(one) or not isinstance(one, FunctionType)]
        tensors = [*value.parameters(recurse=False), *value.buffers(recurse=False)]
        return [*own, *value.children(), *tensors, *filter(is_array, vars(value).values())]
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
