"""Laying out a new study from the repository's own workflow files."""

import shutil
import subprocess
from pathlib import Path

from intentlab.errors import InputError

# pyproject.toml puts the same list into the wheel.
FILES = (
    "Snakefile",
    "params.yaml",
    "dvc.yaml",
    "presets/dvc.yaml",
    "workflow",
    "profiles",
    ".dvc/config",
    ".dvc/.gitignore",
    ".dvcignore",
    ".gitignore",
)
PACKAGE = Path(__file__).parents[1]


def lay_out(folder: Path) -> list[str]:
    """The folder becomes a git repository, which DVC needs."""
    source = PACKAGE / "study" if (PACKAGE / "study").is_dir() else PACKAGE.parents[1]
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file; name a folder for the study")
    if present := [name for name in FILES if (folder / name).exists()]:
        raise InputError(f"{folder / present[0]} exists already; name a new folder, so that nothing is overwritten")
    if not shutil.which("git"):
        raise InputError("a study needs git, which is not installed")
    for name in FILES:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (shutil.copytree if (source / name).is_dir() else shutil.copyfile)(source / name, folder / name)
    subprocess.run(["git", "init", "--quiet"], cwd=folder, check=True)
    return list(FILES)
