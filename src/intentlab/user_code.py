"""Calling functions that users supply, so that any fault in one gives a single message that names it."""

import inspect
import sys
import sysconfig
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import FunctionType
from typing import Any, TypeGuard

import numpy as np

from intentlab.arrays import Array
from intentlab.errors import InputError

LAMBDA = "<lambda>"  # the name that all functions without one share
_LIBRARIES = (*(sysconfig.get_path(kind) for kind in ("stdlib", "purelib", "platlib")), str(Path(__file__).parent))


def is_users(filename: str) -> bool:
    """Whether a source file belongs to neither Python, an installed package nor intentlab."""
    if "/site-packages/" in filename or "/dist-packages/" in filename:  # also the system's, and `pip --user`'s
        return False
    return not filename.startswith((*(f"{folder}/" for folder in _LIBRARIES), "<frozen"))


def is_users_function(value: Any) -> TypeGuard[FunctionType]:
    """Whether it is a function that a user wrote. Those that a dataclass generates are nobody's."""
    if not isinstance(value, FunctionType) or "__create_fn__" in value.__code__.co_qualname:
        return False
    return is_users(value.__code__.co_filename)


def name_of(function: Any) -> str:
    """A function's name, or that of a partial function's target, or an object's class."""
    return getattr(getattr(function, "func", function), "__name__", type(function).__name__)


def required_arguments(function: Callable) -> int:
    """How many positional arguments without a default a function takes. A torch module's are those of `forward`."""
    parameters = inspect.signature(getattr(function, "forward", function)).parameters.values()
    return sum(p.default is p.empty and p.kind <= p.POSITIONAL_OR_KEYWORD for p in parameters)


@contextmanager
def blaming(culprit: str) -> Iterator[None]:
    """Turn whatever the block raises into an InputError that names `culprit` and the user's line that raised it."""
    try:
        yield
    except InputError:
        raise
    except (Exception, SystemExit) as error:
        frames = [frame for frame in traceback.extract_tb(error.__traceback__) if is_users(frame.filename)]
        place = f" ({Path(frames[-1].filename).name}, line {frames[-1].lineno})" if frames else ""
        raise InputError(f"{culprit} raised {type(error).__name__}{place}: {' '.join(str(error).split())}") from error


def as_array(value: Any) -> Array:
    """A NumPy array from anything like one, including a torch tensor on any device."""
    if hasattr(value, "detach"):
        value = value.detach().cpu()
        return (value.float() if value.is_floating_point() and value.element_size() < 4 else value).numpy()
    return np.asarray(value)


class BatchFunction:
    """A user's function from batches to a batch. It may take NumPy arrays or torch tensors: the first call finds out.

    `like` is a tensor whose device and type its arguments get, should it take tensors.
    """

    def __init__(self, function: Callable, role: str, like: Any = None) -> None:
        self.function, self.label = function, f"{role} {name_of(function)!r}"
        if not callable(function):
            raise InputError(f"{role} must be a function, not {function!r:.60}")
        self.like = like
        self._call: Callable[..., Any] = self._find_out

    def _with_arrays(self, *arrays: Any) -> Any:
        return self.function(*(array.copy() if isinstance(array, np.ndarray) else array for array in arrays))

    def _with_tensors(self, *arrays: Array) -> Any:
        torch = sys.modules["torch"]
        like = torch.zeros(()) if self.like is None else self.like
        with torch.no_grad():
            return self.function(*(torch.tensor(array, dtype=like.dtype, device=like.device) for array in arrays))

    def _find_out(self, *arrays: Any) -> Any:
        try:
            result, self._call = self._with_arrays(*arrays), self._with_arrays
        except Exception as refusal:
            if "torch" not in sys.modules or not isinstance(arrays[0], np.ndarray):
                raise
            try:
                result, self._call = self._with_tensors(*arrays), self._with_tensors
            except Exception:
                if "ndarray" in str(refusal):  # so it wants tensors, and its real fault is the second
                    raise
                raise refusal from None
        return result

    def __call__(self, *arguments: Any, shape: tuple[int | None, ...], checked: bool = True) -> Array:
        """The result in `shape`, where None is any size. If it is `checked`, it holds no NaN or infinity."""
        with blaming(self.label):
            returned = self._call(*arguments)
        try:
            result = as_array(returned).astype(np.float64)
        except (TypeError, ValueError, RuntimeError) as error:
            raise InputError(f"{self.label} returned a {type(returned).__name__}, not an array of numbers") from error
        if returned is None:
            raise InputError(f"{self.label} returned nothing")
        if (*result.shape, 1) == shape or result.shape == (*shape, 1):
            result = result.reshape(shape)  # type: ignore[arg-type]
        if result.ndim != len(shape) or any(n not in (None, m) for n, m in zip(shape, result.shape, strict=True)):
            needed = str(shape).replace("None", "any")
            raise InputError(f"{self.label} returned the shape {result.shape} for a batch of {shape[0]}, not {needed}")
        if checked and not np.isfinite(result).all():
            raise InputError(f"{self.label} returned NaN or infinity")
        return result
