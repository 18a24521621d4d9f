"""Plug-ins: Python files that the user names, and the registries that they add to.

Nothing but `load_plugins` runs one, and it is given only paths from the command line, params.yaml or the caller.
"""

import hashlib
import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any, Generic, TypeVar

from intentlab.errors import InputError, unknown
from intentlab.fingerprints import Fingerprint
from intentlab.holdings import held_by
from intentlab.provenance.code import code_in_file
from intentlab.user_code import blaming, is_users_function

T = TypeVar("T")
_loaded: dict[Path, bytes] = {}
_loading: list[Path] = []


def load_plugins(paths: str | Path | Iterable[str | Path]) -> None:
    """Run each file, unless this process has already run it as it is now. It can import the files beside it."""
    for given in [paths] if isinstance(paths, str | Path) else paths:
        if not (path := Path(given).expanduser().resolve()).is_file():
            raise InputError(f"there is no plug-in file {given}")
        if _loaded.get(path) == (source := path.read_bytes()):
            continue
        module = ModuleType(f"intentlab_plugin_{hashlib.sha256(source).hexdigest()[:8]}")
        module.__file__, sys.modules[module.__name__] = str(path), module
        if str(path.parent) not in sys.path:
            sys.path.append(str(path.parent))
        _loading.append(path)
        try:
            with blaming("it"):
                exec(compile(source, path, "exec", dont_inherit=True), vars(module))
        except InputError as error:
            raise InputError(f"the plug-in {given} failed to load: {error}") from error
        finally:
            _loading.pop()
        _loaded[path] = source


def _code_key(code: CodeType) -> str:
    """A function in a file is keyed by its source. One from a notebook or a prompt has only its bytecode."""
    if (path := Path(code.co_filename)).suffixes == [".py"] and path.is_file():
        return code_in_file(path, code.co_firstlineno).key
    constants = [_code_key(one) if isinstance(one, CodeType) else one for one in code.co_consts]
    return repr((code.co_code, code.co_names, constants))


def hash_code(value: Any) -> str:
    """A hash of the user's code that a value can reach."""
    held = held_by(value).values()
    classes = {base for one in held for base in (one if isinstance(one, type) else type(one)).__mro__}
    methods = [method for base in classes for method in vars(base).values()]
    keys = {_code_key(one.__code__) for one in (*held, *methods) if is_users_function(one)}
    return hashlib.sha256(repr(sorted(keys)).encode()).hexdigest()


def hash_plugin(value: Any) -> str:
    """A hash of the user's code that a value can reach, and of the weights and other values that it holds."""
    return hashlib.sha256((hash_code(value) + Fingerprint.of(value).whole).encode()).hexdigest()


class Registry(Generic[T]):
    """Things of one kind by name: those that are built in, and those that users add for the rest of the process."""

    def __init__(self, kind: str, built_in: Mapping[str, T] | None = None) -> None:
        self.kind, self._built_in = kind, dict(built_in or {})
        self._added: dict[str, T] = {}
        self._files: dict[str, list[Path]] = {}

    def add(self, name: str, value: T) -> None:
        """A name can be given a new value, but not a built-in name, and not by a second plug-in."""
        if not isinstance(name, str) or not re.fullmatch(r"\w[\w./-]*", name) or name.endswith(".json"):
            raise InputError(f"a {self.kind} name holds letters, digits, '.', '-' and '_', unlike {name!r}")
        if name in self._built_in:
            raise InputError(f"{name!r} is a built-in {self.kind}; choose another name")
        if _loading and (first := self._files.get(name)) and first[0].name != _loading[-1].name:
            raise InputError(f"the {self.kind} {name!r} is already registered by {first[0]}")
        self._added[name], self._files[name] = value, _loading[-1:]

    def __getitem__(self, name: str) -> T:
        if name not in self:
            raise unknown(self.kind, name, self) if self else InputError(f"no {self.kind} {name!r} is registered")
        return (self._built_in | self._added)[name]

    def __contains__(self, name: object) -> bool:
        return name in self._built_in or name in self._added

    def __iter__(self) -> Iterator[str]:
        return iter([*self._built_in, *self._added])

    def __len__(self) -> int:
        return len(self._built_in) + len(self._added)

    def hashes(self, name: str) -> dict[str, str]:
        """What a key must hold of the plug-in behind `name`. That is nothing, unless a user registered it."""
        return {f"{self.kind} {name}": hash_plugin(self._added[name])} if name in self._added else {}
