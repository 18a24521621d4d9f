"""A hash of just the code that a function can reach, blind to comments, docstrings and layout."""

import ast
import hashlib
import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from importlib.metadata import PackageNotFoundError, version
from importlib.util import resolve_name
from pathlib import Path

from intentlab.cache import Cache, key_of
from intentlab.errors import InputError

PACKAGE = Path(__file__).parents[1]
# Imports whose version can change a number or a picture, and what pip calls them.
LIBRARIES = {
    "PIL": ["pillow"],
    "ftfy": ["ftfy"],
    "gymnasium": ["gymnasium"],
    "imageio_ffmpeg": ["imageio-ffmpeg"],
    "matplotlib": ["matplotlib"],
    "mujoco": ["mujoco", "dm_control"],
    "numpy": ["numpy"],
    "open_clip": ["open_clip_torch", "torchvision", "timm", "transformers", "tokenizers", "ftfy"],
    "pandas": ["pandas"],
    "scipy": ["scipy"],
    "stable_baselines3": ["stable-baselines3"],
    "tokenizers": ["tokenizers"],
    "torch": ["torch"],
}


@dataclass(frozen=True)
class Code:
    key: str
    libraries: dict[str, str]


@dataclass(eq=False)
class _Module:
    """Statements by the name that they define. Those that define none are under "", and each is under "line N" too."""

    statements: dict[str, list[ast.stmt]] = field(default_factory=lambda: defaultdict(list))
    imports: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))


def _strip(tree: ast.Module) -> None:
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef) and ast.get_docstring(node) is not None:
            node.body = node.body[1:]


def _defined(statement: ast.stmt) -> list[str]:
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return [statement.name]
    if isinstance(statement, ast.Assign | ast.AnnAssign):
        stored = [n.id for n in ast.walk(statement) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)]
        return stored or [""]
    return [""]


@cache
def _parse(source: bytes, package: str) -> _Module:
    tree, module = ast.parse(source), _Module()
    _strip(tree)
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            for alias in node.names:
                first = alias.name.partition(".")[0]
                module.imports[alias.asname or first].add(alias.name if alias.asname else first)
        elif isinstance(node, ast.ImportFrom):
            try:
                home = resolve_name("." * node.level + (node.module or ""), package)
            except ImportError:  # in a package with no __init__.py, so it is looked for beside the file
                home = node.module or ""
            for alias in node.names:
                # What `*` brings in is not named, so all of its module counts wherever this one does.
                member = f"{home}.{alias.name}".lstrip(".")
                name, target = ("", home) if alias.name == "*" else (alias.asname or alias.name, member)
                module.imports[name].add(target)
    for statement in tree.body:
        if not isinstance(statement, ast.Import | ast.ImportFrom):
            module.statements[f"line {statement.end_lineno}"].append(statement)
            # Registering one thing does not shape the others in its file.
            for name in [] if _registers(statement) else _defined(statement):
                module.statements[name].append(statement)
    return module


def _registers(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Expr) and any(words[-1].startswith("register_") for words in _mentions(statement))


def _mentions(node: ast.AST) -> Iterator[list[str]]:
    """Each dotted name, such as ["files", "write_json"]."""
    tail: list[str] = []
    while isinstance(node, ast.Attribute):
        tail, node = [node.attr, *tail], node.value
    if isinstance(node, ast.Name):
        yield [node.id, *tail]
    for child in ast.iter_child_nodes(node):
        yield from _mentions(child)


@cache
def _definition(module: _Module, home: str, name: str) -> tuple[list[str], set[str]]:
    """The text of a module's name with the imports that it uses, and the dotted names that it mentions."""
    mentioned = [words for statement in module.statements[name] for words in _mentions(statement)]
    bindings = {f"{head}={target}" for head, *_ in mentioned for target in module.imports.get(head, ())}
    known = (words for words in mentioned if words[0] in module.statements or words[0] in module.imports)
    text = [home, *map(ast.unparse, module.statements[name]), *sorted(bindings)]
    return text, {".".join([home, *words]) for words in known}


class _Sources:
    """The modules of intentlab and of users' folders, each parsed when it is first reached."""

    def __init__(self, package: Path, folders: Sequence[Path] = ()) -> None:
        self._package, self._folders, self.module = package, folders, cache(self._module)

    def _module(self, name: str) -> _Module | None:
        words = name.split(".")
        for root in [self._package.parent] if words[0] == self._package.name else self._folders:
            path = root.joinpath(*words)
            if (file := path / "__init__.py").is_file():
                return _parse(file.read_bytes(), name)
            if (file := path.with_name(f"{path.name}.py")).is_file():
                return _parse(file.read_bytes(), name.rpartition(".")[0])
        return None

    def reach(self, start: str) -> tuple[str, list[str]]:
        """The hash of all definitions that the dotted name `start` leads to, and the outside packages met."""
        found: dict[str, list[str]] = {}
        waiting, met = [start], set()
        while waiting:
            if (dotted := waiting.pop()) in met:
                continue
            met.add(dotted)
            words = dotted.split(".")
            cut = next((n for n in range(len(words), 0, -1) if self.module(".".join(words[:n]))), 0)
            if not (cut and (module := self.module(home := ".".join(words[:cut])))):
                continue
            for name in [words[cut], ""] if words[cut:] else [n for n in module.statements if " " not in n]:
                waiting += [
                    ".".join([target, *words[cut + 1 :] * bool(name)]) for target in module.imports.get(name, ())
                ]
                if name in module.statements and f"{home}.{name}" not in found:
                    found[f"{home}.{name}"], mentioned = _definition(module, home, name)
                    waiting += mentioned
        digest = hashlib.sha256(json.dumps(sorted(found.values())).encode()).hexdigest()
        return digest[:16], sorted({dotted.partition(".")[0] for dotted in met} & set(LIBRARIES))


@cache
def _version(distribution: str) -> str:
    try:
        return version(distribution)
    except PackageNotFoundError:
        return "absent"


def _code(digest: str, imported: Sequence[str]) -> Code:
    return Code(digest, {library: _version(library) for name in imported for library in LIBRARIES[name]})


def source_hash(package: Path = PACKAGE) -> str:
    """A hash of a package's whole text, as it is now."""
    return key_of(*((str(path.relative_to(package)), path.read_bytes()) for path in sorted(package.rglob("*.py"))))


@cache
def _opened(package: Path) -> tuple[_Sources, str]:
    return _Sources(package), source_hash(package)


def code_of(functions: Sequence[str], package: Path = PACKAGE) -> dict[str, Code]:
    """For each dotted name of a function in `package`, its code key and the versions of its libraries."""
    (sources, text), known = _opened(package), Cache("code")
    return {name: _code(*known.value(key_of(name, text), partial(sources.reach, name))) for name in functions}


def code_in_file(path: Path, name: str | int) -> Code:
    """The same for a name in a user's file, or for the statement that holds a line of it.

    It follows imports into the files beside that one, into its own package, and into intentlab.
    """
    root = path.resolve().parent
    while (root / "__init__.py").is_file() and root != root.parent:
        root = root.parent
    home = ".".join(path.resolve().relative_to(root).with_suffix("").parts).removesuffix(".__init__")
    sources = _Sources(PACKAGE, [root, path.parent])
    if not (module := sources.module(home)):
        raise InputError(f"there is no Python file {path}")
    if isinstance(name, int):
        ends = [int(label.removeprefix("line ")) for label in module.statements if label.startswith("line ")]
        name = f"line {min((end for end in ends if end >= name), default=0)}"
    if name not in module.statements:
        raise InputError(f"{path} defines no {name!r}")
    return _code(*sources.reach(f"{home}.{name}"))
