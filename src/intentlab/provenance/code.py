"""A hash of just the code that a function can reach, blind to comments, docstrings and layout."""

import ast
import hashlib
import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

from intentlab.cache import Cache

PACKAGE = Path(__file__).parents[1]
# Imports whose version can change a number or a picture, and what pip calls them.
LIBRARIES = {
    "PIL": ["pillow"],
    "gymnasium": ["gymnasium"],
    "imageio_ffmpeg": ["imageio-ffmpeg"],
    "matplotlib": ["matplotlib"],
    "mujoco": ["mujoco", "dm_control"],
    "numpy": ["numpy"],
    "open_clip": ["open_clip_torch", "torchvision"],
    "pandas": ["pandas"],
    "scipy": ["scipy"],
    "seaborn": ["seaborn"],
    "stable_baselines3": ["stable-baselines3"],
    "torch": ["torch"],
}


@dataclass(frozen=True)
class Code:
    key: str
    libraries: dict[str, str]


@dataclass
class _Module:
    """Statements by the name that they define. Those that define none are under ""."""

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


def _parse(source: bytes) -> _Module:
    tree, module = ast.parse(source), _Module()
    _strip(tree)
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            for alias in node.names:
                first = alias.name.partition(".")[0]
                module.imports[alias.asname or first].add(alias.name if alias.asname else first)
        elif isinstance(node, ast.ImportFrom):
            for alias in node.names:
                module.imports[alias.asname or alias.name].add(f"{node.module}.{alias.name}")
    for statement in tree.body:
        if not isinstance(statement, ast.Import | ast.ImportFrom):
            for name in _defined(statement):
                module.statements[name].append(statement)
    return module


def _mentions(node: ast.AST) -> Iterator[list[str]]:
    """Each dotted name, such as ["files", "write_json"]."""
    tail: list[str] = []
    while isinstance(node, ast.Attribute):
        tail, node = [node.attr, *tail], node.value
    if isinstance(node, ast.Name):
        yield [node.id, *tail]
    for child in ast.iter_child_nodes(node):
        yield from _mentions(child)


class _Package:
    def __init__(self, sources: dict[str, bytes]) -> None:
        self._sources, self.module = sources, cache(lambda name: _parse(sources[name]))

    def reach(self, start: str) -> tuple[str, list[str]]:
        """The hash of all definitions that the dotted name `start` leads to, and the outside packages met."""
        found: dict[str, list[str]] = {}
        waiting, met = [start], set()
        while waiting:
            if (dotted := waiting.pop()) in met:
                continue
            met.add(dotted)
            words = dotted.split(".")
            cut = next((n for n in range(len(words), 0, -1) if ".".join(words[:n]) in self._sources), 0)
            if not cut:
                continue
            home, module = ".".join(words[:cut]), self.module(".".join(words[:cut]))
            for name in [words[cut], ""] if words[cut:] else list(module.statements):
                waiting += [".".join([target, *words[cut + 1 :]]) for target in module.imports.get(name, ())]
                if name in module.statements and f"{home}.{name}" not in found:
                    used = {head for statement in module.statements[name] for head, *_ in _mentions(statement)}
                    bindings = [
                        f"{head}={target}" for head in sorted(used) for target in sorted(module.imports.get(head, ()))
                    ]
                    found[f"{home}.{name}"] = [*map(ast.unparse, module.statements[name]), *bindings]
                    waiting += [".".join([home, *words]) for s in module.statements[name] for words in _mentions(s)]
        digest = hashlib.sha256(json.dumps(found, sort_keys=True).encode()).hexdigest()
        return digest[:16], sorted({dotted.partition(".")[0] for dotted in met} & set(LIBRARIES))


@cache
def _version(distribution: str) -> str:
    try:
        return version(distribution)
    except PackageNotFoundError:
        return "absent"


def code_of(functions: Sequence[str], package: Path = PACKAGE) -> dict[str, Code]:
    """For each dotted name of a function in `package`, its code key and the versions of its libraries."""
    paths = {path: path.relative_to(package.parent).with_suffix("").parts for path in sorted(package.rglob("*.py"))}
    sources = {".".join(parts).removesuffix(".__init__"): path.read_bytes() for path, parts in paths.items()}
    remembered, key = Cache("code"), hashlib.sha256(repr((list(functions), sources)).encode()).hexdigest()
    if (reached := remembered.get(key)) is None:
        parsed = _Package(sources)
        remembered.put(key, reached := json.dumps({name: parsed.reach(name) for name in functions}).encode())
    return {
        name: Code(digest, {library: _version(library) for root in roots for library in LIBRARIES[root]})
        for name, (digest, roots) in json.loads(reached).items()
    }
