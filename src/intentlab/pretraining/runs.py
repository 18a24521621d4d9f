"""A run of the trainer from its first round to its last, with checkpoints to resume from."""

import json
import os
import time
from dataclasses import asdict
from pathlib import Path
from typing import Any

import safetensors.torch
from tqdm import tqdm

from intentlab import devices, files
from intentlab.agents.pretrained import probe, write_agent
from intentlab.bodies.batched import BatchedBody
from intentlab.errors import InputError
from intentlab.pretraining.trainer import Trainer
from intentlab.settings.pretraining import Recipe

FORMAT, VERSION = "intentlab-pretraining", 1
CHECKPOINT_SECONDS = 240


def _resume(trainer: Trainer, checkpoint: Path, header: dict[str, Any]) -> dict[str, Any]:
    """Load the checkpoint into `trainer`, and return what the run has cost so far."""
    try:
        with safetensors.safe_open(checkpoint, "pt") as saved:
            stored = json.loads((saved.metadata() or {}).get(FORMAT, "{}"))
            if other := [key for key, value in header.items() if stored.get(key) != value]:
                was = f"{other[0]} {stored.get(other[0])}" if other[0] != "body" else "another body"
                raise InputError(f"{checkpoint} is of a run with {was}; ask for the same, or name another folder")
            for key, tensor in trainer.tensors().items():
                tensor.copy_(saved.get_tensor(key))
    except safetensors.SafetensorError as error:
        raise InputError(f"{checkpoint} is damaged ({error}); delete it to start afresh") from error
    return stored["cost"] | {"resumed": stored["cost"]["resumed"] + 1}


def train(
    body: BatchedBody,
    recipe: Recipe,
    folder: Path,
    checkpoint: Path,
    so_far: Path | None = None,
    xml: Path | None = None,
) -> None:
    """Train to the end of the recipe, from `checkpoint` if there is one, and write the agent to `folder`.

    With each checkpoint, the agent as it then stands is written to `so_far`. `xml` is the file of a body with no name.
    """
    started, trainer = time.process_time(), Trainer(body, recipe)
    header = {"version": VERSION, "body": body.identity} | asdict(recipe)
    before = _resume(trainer, checkpoint, header) if checkpoint.exists() else {"core_seconds": 0, "resumed": 0}

    def cost() -> dict[str, Any]:
        seconds = before["core_seconds"] + round(time.process_time() - started)
        return before | {
            "core_seconds": seconds,
            "updates": trainer.rounds * recipe.round,
            "device": devices.describe(),
        }

    def write(place: Path) -> None:
        model = {"xml": os.path.relpath(xml.resolve(), place.resolve())} if xml else {}
        write_agent(place, *trainer.agent(), {"body": body.name, "probe": probe(body), "training": cost()} | model)

    saved_at, rounds = time.monotonic(), recipe.updates // recipe.round
    for _ in tqdm(range(trainer.rounds, rounds), "pretraining", rounds, initial=trainer.rounds, disable=None):
        trainer.train_round()
        if time.monotonic() - saved_at >= CHECKPOINT_SECONDS and trainer.rounds < rounds:
            with files.whole(checkpoint) as scratch:
                safetensors.torch.save_file(trainer.tensors(), scratch, {FORMAT: json.dumps(header | {"cost": cost()})})
            if so_far:
                write(so_far)
            saved_at = time.monotonic()
    write(folder)
