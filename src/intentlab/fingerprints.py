"""Hashes of the weights and values that a user's function holds, which are equal on every machine."""

import hashlib
import os
from collections.abc import Iterable
from dataclasses import dataclass
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from intentlab.holdings import Place, Repeat, held_by, is_array, is_numeric, is_plain, is_users_module
from intentlab.user_code import as_array


def _digest(*parts: bytes) -> str:
    return hashlib.sha256(b"".join(parts)).hexdigest()


def _hash_array(value: Any) -> str:
    array = as_array(value)
    if array.dtype.names:  # field by field, since the gaps between them hold anything
        return hash_arrays(array[name] for name in array.dtype.names)
    return _digest(repr(array.shape).encode(), b"" if array.dtype.hasobject else array.tobytes())


def hash_arrays(arrays: Iterable[Any]) -> str:
    """A hash of the arrays' shapes, values and order, whatever their device and library."""
    return _digest(*(_hash_array(array).encode() for array in arrays))


def _summary(value: Any) -> str:
    """What a value is, apart from what it holds. Absolute paths and a plug-in's module name would not be the same."""
    if is_array(value):
        return _hash_array(value)
    if isinstance(value, str | os.PathLike):
        return "a path" if os.path.isabs(value) else repr(str(value))
    if is_plain(value) or isinstance(value, Repeat):
        return repr(value.item() if isinstance(value, np.generic) else value)
    if isinstance(value, ModuleType):
        return "a module" if is_users_module(value) else value.__name__
    if isinstance(value, FunctionType | type):
        return value.__code__.co_name if isinstance(value, FunctionType) else value.__name__
    return f"{type(value).__name__} {len(value) if isinstance(value, list | tuple | dict | set) else ''}"


@dataclass(frozen=True)
class Fingerprint:
    """A summary of each value that something holds, by its place, and the places of those that are numbers."""

    summaries: dict[Place, str]
    numeric: set[Place]

    @staticmethod
    def of(holder: Any) -> "Fingerprint":
        held = held_by(holder)
        numeric = {at for at, one in held.items() if is_array(one) or is_numeric(one) or type(one) is bytes}
        return Fingerprint({place: _summary(value) for place, value in held.items()}, numeric)

    def shared_with(self, other: "Fingerprint") -> "Fingerprint":
        """Without the values that differ in `other`, or all that they hold. So counters, clocks and caches drop out."""
        kept: dict[Place, str] = {}
        for place, summary in self.summaries.items():
            if other.summaries.get(place) == summary and (not place or place[:-1] in kept):
                kept[place] = summary
        return Fingerprint(kept, self.numeric)

    @property
    def whole(self) -> str:
        return _digest(repr(self.summaries).encode())

    @property
    def weights(self) -> str:
        """A hash of just the arrays and numbers, in order. Wrapping a function in another does not change it."""
        return _digest(repr([summary for place, summary in self.summaries.items() if place in self.numeric]).encode())
