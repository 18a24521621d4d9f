"""Laying out a study from the repository's own workflow files, and upgrading one."""

import io
import shutil
import subprocess
from pathlib import Path

from ruamel.yaml import YAML

from intentlab import files
from intentlab.errors import InputError
from intentlab.provenance.folders import set_aside

# pyproject.toml puts the same lists into the wheel.
WORKFLOW = ("Snakefile", "workflow", "profiles/default")
SETTINGS = ("params.yaml", "dvc.yaml", "profiles/slurm", ".dvc/config", ".dvc/.gitignore", ".dvcignore", ".gitignore")
PACKAGE = Path(__file__).parents[1]
SOURCE = PACKAGE / "study" if (PACKAGE / "study").is_dir() else PACKAGE.parents[1]


def _shipped(names: tuple[str, ...]) -> list[str]:
    found = (path for name in names for path in (SOURCE / name, *sorted((SOURCE / name).rglob("*"))))
    return [path.relative_to(SOURCE).as_posix() for path in found if path.is_file() and path.suffix != ".pyc"]


def lay_out(folder: Path) -> list[str]:
    """Start a study in `folder`, which becomes a git repository, as DVC needs."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file; name a folder for the study")
    if present := [name for name in (*WORKFLOW, *SETTINGS) if (folder / name).exists()]:
        raise InputError(f"{folder / present[0]} exists already; name a new folder, so that nothing is overwritten")
    if not shutil.which("git"):
        raise InputError("a study needs git, which is not installed")
    for name in (made := _shipped((*WORKFLOW, *SETTINGS))):
        files.write_bytes(folder / name, (SOURCE / name).read_bytes())
    subprocess.run(["git", "init", "--quiet"], cwd=folder, check=True)
    return made


def _upgraded_stages(path: Path) -> bytes:
    """dvc.yaml with today's stages in place of 0.1's `keys` and `build`, and with the user's own as they are."""
    yaml = YAML()
    content = yaml.load(path) if path.exists() else yaml.load(SOURCE / "dvc.yaml")
    if "intentlab.pipeline" not in content.get("stages", {}).get("keys", {}).get("cmd", ""):
        return (path if path.exists() else SOURCE / "dvc.yaml").read_bytes()
    for name in ("keys", "build"):
        content["stages"].pop(name, None)
    content["stages"].update(yaml.load(SOURCE / "dvc.yaml")["stages"])
    yaml.dump(content, text := io.BytesIO())
    return text.getvalue()


def upgrade(folder: Path) -> dict[str, Path | None]:
    """Replace a study's workflow files, and nothing else. Returns each changed file, and where its old text is kept."""
    if not ((folder / "Snakefile").is_file() and (folder / "params.yaml").is_file()):
        raise InputError(f"{folder} is not a study: it has no Snakefile and params.yaml")
    texts = {name: (SOURCE / name).read_bytes() for name in _shipped(WORKFLOW)}
    changed: dict[str, Path | None] = {}
    for name, text in (texts | {"dvc.yaml": _upgraded_stages(folder / "dvc.yaml")}).items():
        if not (path := folder / name).exists() or path.read_bytes() != text:
            changed[name] = set_aside(path, folder) if path.exists() else None
            files.write_bytes(path, text)
    return changed


def left_out(folder: Path) -> list[Path]:
    """The user's files of rules that lie among ours, where today's Snakefile does not look."""
    ours = {folder / name for name in _shipped(WORKFLOW)}
    return sorted({*folder.glob("*.smk"), *folder.glob("workflow/rules/*.smk")} - ours)
