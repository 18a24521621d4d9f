"""Train a zero-shot agent for a MuJoCo body."""

import sys
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout

from intentlab.agents.pretrained import FILES, PretrainedAgent
from intentlab.api import folders
from intentlab.bodies.batched import BatchedBody
from intentlab.bodies.registry import batched_body, model_file
from intentlab.errors import InputError
from intentlab.settings.pretraining import Recipe

CHECKPOINT, SO_FAR, LOCK = "checkpoint.safetensors", "so_far", ".lock"


def pretrain(
    body: str | Path | BatchedBody, *, out: str | Path | None = None, recipe: Recipe | None = None
) -> PretrainedAgent:
    """Train a zero-shot agent on random practice rewards, save it in `out`, and return it.

    `body` is a built-in or registered body's name, the path of a MuJoCo XML file, or a `MujocoBody`. `recipe` holds
    every hyperparameter. If `out` holds an interrupted run of the same body and recipe, that run goes on.
    """
    made, recipe = batched_body(body), recipe or Recipe()
    made.summary  # noqa: B018 (a body that has none is refused before a folder is made)
    folder = Path(out or folders.new_folder("pretrain"))
    if not (folder / CHECKPOINT).exists():
        folders.empty_folder(folder)
    from intentlab.pretraining.runs import train  # torch takes seconds to import, and bad input need not wait

    folder.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(folder / LOCK, timeout=0):
            print(f"Training for {recipe.updates:,} updates. To resume, name the folder {folder}.", file=sys.stderr)
            train(made, recipe, folder, folder / CHECKPOINT, folder / SO_FAR, model_file(body))
    except Timeout as error:
        raise InputError(f"another process is training in {folder}") from error
    for path in (*(folder / SO_FAR / name for name in FILES), folder / CHECKPOINT, folder / LOCK):
        path.unlink(missing_ok=True)
    with suppress(OSError):  # it is not there, or the user has put files in it
        (folder / SO_FAR).rmdir()
    return PretrainedAgent(folder, str(folder), made)
