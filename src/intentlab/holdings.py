"""Finding all that a user's function or object holds, in an order that is the same in every process."""

import dis
import operator
import os
import re
import sys
from collections import OrderedDict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields, is_dataclass
from functools import cache, cached_property, partial
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from intentlab.user_code import as_array, is_users, is_users_function

Place = tuple[str | int, ...]  # the names and positions that lead to a value
Parts = list[tuple[str | int, Any]]

# Methods that code uses without naming them.
_OPERATORS = (*(name.rstrip("_") for name in operator.__all__), "iter", "len", "float", "getattr", "wrapped")
_IMPLIED = {"forward", *(f"__{side}{name}__" for name in _OPERATORS for side in ("", "r"))}
# Libraries' classes whose contents belong to one process or machine.
_TRANSIENT = {"Generator", "RandomState", "Random", "Logger", "RootLogger", "device", "MjData"}


class Unfollowed(partial):
    """A partial function whose arguments do not count as held."""


@dataclass(frozen=True)
class Repeat:
    """Stands for a value that was found earlier, at `place`."""

    place: Place


@dataclass(frozen=True)
class Hidden:
    """Stands for the contents of an extension's object that cannot be pickled, such as an ONNX session."""


def is_array(value: Any) -> bool:
    return hasattr(type(value), "__array__") and not isinstance(value, np.generic)


def is_numeric(value: Any) -> bool:
    """Whether it is a number, or a plain list or tuple of numbers."""
    if type(value) in (list, tuple):
        return bool(value) and set(map(type, value)) <= {int, float}
    return isinstance(value, int | float | complex | np.number) and not isinstance(value, bool)


def is_plain(value: Any) -> bool:
    return is_numeric(value) or isinstance(value, bool | np.generic | str | bytes | bytearray | os.PathLike | None)


def is_users_module(module: ModuleType) -> bool:
    return is_users(vars(module).get("__file__") or "<frozen") or module.__name__ == "__main__"


def _is_users_class(kind: type) -> bool:
    module = sys.modules.get(kind.__module__)
    return any(map(is_users_function, vars(kind).values())) or (module is not None and is_users_module(module))


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)


@cache
def _loads(code: CodeType) -> tuple[list[str], set[str]]:
    """The globals that code reads, in order, and all its names and strings that may be attributes which it reads."""
    steps = [step for one in _nested(code) for step in dis.get_instructions(one) if step.opname.startswith("LOAD")]
    outer = dict.fromkeys(step.argval for step in steps if step.opname == "LOAD_GLOBAL")
    kinds = ("ATTR", "METHOD", "CONST")
    read = {step.argval for step in steps if step.opname.endswith(kinds) and type(step.argval) is str}
    return list(outer), read - {"__init__"}  # a library's constructor names every attribute


def _rank(value: Any) -> str:
    """Sorts a set's members or a mapping's keys, whose own order may depend on the process."""
    if isinstance(value, tuple | frozenset):
        return repr((list if isinstance(value, tuple) else sorted)(map(_rank, value)))
    return re.sub(r" at 0x[0-9a-fA-F]+", "", repr((value, getattr(value, "__dict__", None))))


def _function_parts(function: FunctionType) -> Parts:
    cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
    parts: Parts = [(name, cell.cell_contents) for name, cell in cells if not repr(cell).endswith("empty>")]
    if not is_users_function(function):
        return parts
    defaults = [("__defaults__", function.__defaults__), ("__kwdefaults__", function.__kwdefaults__)]
    return [*parts, *defaults, *((name, function.__globals__.get(name)) for name in _loads(function.__code__)[0])]


def _attributes(value: Any) -> Mapping[str, Any]:
    return object.__getattribute__(value, "__dict__") if type(value).__dictoffset__ else {}


def _mentioned(method: Any) -> set[str]:
    """The names in the code of a library's function, method or property."""
    inner = (getattr(method, name, None) for name in ("fget", "__func__", "func", "__wrapped__"))
    functions = (one for one in (method, *inner) if isinstance(one, FunctionType) and not is_users_function(one))
    return {name for function in functions for code in _nested(function.__code__) for name in code.co_names}


def _read_by_library(value: Any, names: set[str]) -> set[str]:
    """The names that a library's function reads, or that an object's methods among `names` lead to."""
    if isinstance(value, FunctionType | MethodType):
        return _mentioned(value)
    if isinstance(value, type | ModuleType) or type(value).__module__ == "builtins":
        return set()
    if is_array(value) or hasattr(type(value), "named_parameters"):
        return set()
    bases: list[Mapping[str, Any]] = [vars(base) for base in type(value).__mro__ if not _is_users_class(base)]
    read, new = set[str](), names
    bases.append({name: one for name, one in _attributes(value).items() if isinstance(one, FunctionType | MethodType)})
    while new := {name for base in bases for _, method in _named(base, new) for name in _mentioned(method)} - read:
        read |= new
    return read


def _named(attributes: Mapping[str, Any], names: set[str]) -> Parts:
    return [(name, attributes[name]) for name in sorted(attributes.keys() & names)]


def _class_parts(kind: type, names: set[str]) -> Parts:
    """The named methods and attributes of those of its bases that a user wrote."""
    bases = enumerate(filter(_is_users_class, kind.__mro__))
    return [(f"{depth}.{name}", one) for depth, base in bases for name, one in _named(vars(base), names)]


def _pickled(value: Any, attributes: Mapping[str, Any]) -> Parts:
    """What pickling would store of an object, apart from its attributes."""
    try:
        reduced = value.__reduce_ex__(4)
    except Exception:
        is_pythons = type(value).__module__.partition(".")[0] in sys.stdlib_module_names
        return [] if is_pythons or _is_users_class(type(value)) else [("state", Hidden())]
    if isinstance(reduced, str):
        return [("name", reduced)]
    arguments, (state, items, pairs) = reduced[1], (*reduced, None, None, None)[2:5]
    stored = [one for one in arguments if not isinstance(one, type)]
    for part in state if type(state) is tuple else [state]:
        if isinstance(part, dict):
            stored.append({name: one for name, one in part.items() if name not in attributes})
        elif not (isinstance(part, np.ndarray) and part.dtype == "S1"):  # raw memory with addresses, as in a KDTree
            stored.append(part)
    return [("state", stored), ("items", [*(items or ()), *(pairs or ())])]


def _layer_parts(layer: Any, attributes: Mapping[str, Any], names: set[str]) -> Parts:
    """Of a torch module: its weights, sublayers and hooks, and settings such as a slope."""
    settings = {name for name, one in attributes.items() if is_array(one)}
    runners = [base for base in type(layer).__mro__ if "forward" in vars(base) and base.__name__ != "Module"]
    if not all(map(_is_users_class, [type(layer), *runners])):  # a library's code is not searched for what it reads
        plain = (name for name, one in attributes.items() if is_plain(one) or callable(one))
        settings |= {name for name in plain if not name.startswith("_") and name != "training"}
    hooks = [hook for kind in ("_forward_pre_hooks", "_forward_hooks") for hook in attributes.get(kind, {}).values()]
    tensors = [*layer.named_parameters(recurse=False), *layer.named_buffers(recurse=False)]
    own = {name: one for name, one in attributes.items() if name not in ("_modules", "_parameters", "_buffers")}
    return [*tensors, *layer.named_children(), *_named(own, names | settings), ("hooks", hooks)]


def _object_parts(value: Any, names: set[str]) -> Parts:
    """The attributes that the code names, or all of them if it hands a library's object on whole."""
    kind, every = type(value), _attributes(value)
    attributes = {name: one for name, one in every.items() if not isinstance(getattr(kind, name, 0), cached_property)}
    if hasattr(kind, "named_parameters"):
        return _layer_parts(value, attributes, names)
    if is_dataclass(value):
        names = names | {field.name for field in fields(value)}
    elif not _is_users_class(kind) and not attributes.keys() & names:
        names = set(attributes)
    return [*_named(attributes, names), *_pickled(value, every)]


def _instance_parts(value: Any, names: set[str]) -> Parts:
    if isinstance(value, Mapping):
        keys = list(value) if isinstance(value, OrderedDict) else sorted(value, key=_rank)
        return list(enumerate(part for key in keys for part in (key, value[key])))
    if isinstance(value, set | frozenset):
        return list(enumerate(sorted(value, key=_rank)))
    return list(enumerate(value)) if isinstance(value, list | tuple) else _object_parts(value, names)


def _parts(value: Any, names: set[str]) -> Parts:
    """What `value` leads to, if code reads the attributes among `names`."""
    if is_array(value):
        objects = not hasattr(value, "detach") and as_array(value).dtype.hasobject
        labels = [list(axis) for axis in value.axes] if hasattr(value, "iloc") else []  # of a pandas table
        return list(enumerate([as_array(value).tolist() if objects else None, *labels]))
    if isinstance(value, FunctionType):
        return _function_parts(value)
    if isinstance(value, MethodType):
        return [("function", value.__func__), ("self", value.__self__)]
    if isinstance(value, partial):
        return [] if isinstance(value, Unfollowed) else list(enumerate((value.func, value.args, value.keywords)))
    if isinstance(value, property | cached_property | staticmethod | classmethod):
        return [(name, getattr(value, name)) for name in ("fget", "func", "__func__") if hasattr(value, name)]
    if isinstance(value, ModuleType):
        return _named(vars(value), names) if is_users_module(value) else []
    if isinstance(value, type):
        return _class_parts(value, names | {"__init__", "reset", "step"})
    if isinstance(value, Hidden) or (type(value).__name__ in _TRANSIENT and not _is_users_class(type(value))):
        return []
    methods = [] if type(value).__module__ == "builtins" else _class_parts(type(value), names)
    return [*methods, *((f"[{name}]", part) for name, part in _instance_parts(value, names))]


def held_by(holder: Any) -> dict[Place, Any]:
    """All that `holder` reaches through closures, defaults, globals, containers and the attributes that it names.

    A name in the user's code counts on every object. One in a library's counts only below that library's object.
    """
    users = set(_IMPLIED)
    while True:
        known, found, places = len(users), dict[Place, Any](), dict[int, Place]()
        waiting: list[tuple[Place, Any, set[str]]] = [((), holder, users)]
        while waiting:
            place, value, names = waiting.pop()
            found[place] = Repeat(places[id(value)]) if id(value) in places else value
            if id(value) in places or is_plain(value):
                continue
            places[id(value)] = place
            if is_users_function(value):
                (names := users).update(_loads(value.__code__)[1])
            elif read := _read_by_library(value, names):
                names = names | read
            waiting += [((*place, name), part, names) for name, part in reversed(_parts(value, names))]
        if len(users) == known:
            return found
