"""What a stage is handed."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from intentlab import files
from intentlab.vision.clip import Clip
from intentlab.vision.protocol import Encoder
from intentlab.vision.registry import load_encoder

RESULT = "result.json"


@dataclass(frozen=True)
class Context:
    params: dict[str, Any]
    inputs: dict[str, list[Path]]  # folders
    out: Path
    checkpoint: Path  # outlives a kill
    models: dict[str, Any] = field(default_factory=dict)  # what was loaded, for the record
    records: dict[str, Any] = field(default_factory=dict)  # of all that the report rests on

    def folder(self, name: str) -> Path | None:
        return self.inputs[name][0] if name in self.inputs else None

    def results(self, name: str) -> list[Any]:
        return [files.read_json(folder / RESULT) for folder in self.inputs.get(name, [])]

    def save(self, result: Any) -> None:
        files.write_json(self.out / RESULT, result)


def clip_for(job: Context) -> Encoder:
    """A job without CLIP settings never loads the model that it gets."""
    if settings := job.params["clip"]:
        job.models["clip"] = settings
    return load_encoder(settings["model"], settings["sha256"]) if settings else Clip()
