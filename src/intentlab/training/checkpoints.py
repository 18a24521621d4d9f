"""All that a training run carries from one stage to the next, and the file that holds it."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

import numpy as np

from intentlab import files
from intentlab.arrays import Array
from intentlab.errors import InputError
from intentlab.training.labels import Labels
from intentlab.training.results import Fidelity
from intentlab.training.spec import Run


@dataclass
class TrainingState:
    stages: int
    curve: list[tuple[int, float, int]]  # steps so far, true return and length of each training episode
    refits: list[Fidelity]
    labels: Labels | None
    model: dict[str, Array]
    progress: list[tuple[int, float, float]] = field(default_factory=list)  # steps, true and inferred return
    candidates: list[Array] = field(default_factory=list)  # the weights of the policies that the best is chosen from

    def save(self, path: Path, run: Run) -> None:
        notes = [asdict(run), self.stages, self.curve, [asdict(refit) for refit in self.refits], self.progress]
        more = (vars(self.labels) if self.labels else {}) | {"candidates": np.array(self.candidates)}
        files.write_arrays(path, self.model | more | {"notes": np.frombuffer(json.dumps(notes).encode(), np.uint8)})

    @staticmethod
    def load(path: Path, run: Run) -> "TrainingState":
        arrays = files.read_arrays(path)
        saved_run, stages, curve, refits, *more = json.loads(arrays.pop("notes").tobytes())
        if Run(**saved_run) != run:
            raise InputError(f"{path} belongs to another run; delete it to start afresh")
        labels = Labels(arrays.pop("scenes"), arrays.pop("embeddings")) if "scenes" in arrays else None
        fidelities, progress = [Fidelity(**refit) for refit in refits], [tuple(p) for part in more for p in part]
        candidates = list(arrays.pop("candidates", ()))
        return TrainingState(stages, list(map(tuple, curve)), fidelities, labels, arrays, progress, candidates)
