"""Train on a prompt, beside the constant control."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from intentlab import files
from intentlab.analysis.intervals import Estimate
from intentlab.api import folders
from intentlab.envs import names
from intentlab.errors import InputError
from intentlab.settings.rewards import DEFAULT_MODEL, Algorithm, Labelling, Prompt, Scoring, Window
from intentlab.training.labels import Fidelity
from intentlab.training.learner import task_env
from intentlab.training.spec import Run
from intentlab.training.train import Training, train_run
from intentlab.vision.prompts import as_prompts
from intentlab.vision.protocol import Encoder
from intentlab.vision.registry import load_encoder

UNFINISHED, LOCK = "unfinished.json", ".lock"


@dataclass(frozen=True)
class Trained:
    """The returns are for the first prompt. `inferred.outcomes` has every goal."""

    true_return: Estimate
    inferred_return: Estimate | None
    control_true_return: Estimate
    scoring: str
    fidelity: Fidelity | None
    measures_prompt: bool
    policy: Path
    inferred: Training
    control: Training


def _folder(out: str | Path | None, run: Run, clip: str) -> Path:
    """A folder that this same call left unfinished is taken up again."""
    asked = files.plain({"run": run, "clip": clip})

    def resumable(folder: Path) -> bool:
        if not (folder / UNFINISHED).is_file() or files.read_json(folder / UNFINISHED) != asked:
            return False
        with suppress(Timeout), FileLock(folder / LOCK, timeout=0):
            return True
        return False  # it is still running

    if out is None:
        return next(filter(resumable, sorted(Path("runs").glob("train-*"))), folders.new_folder("train"))
    return Path(out) if resumable(Path(out)) else folders.empty_folder(out)


def train(
    env: str,
    prompts: str | Prompt | Sequence[str | Prompt],
    *,
    algo: Algorithm = Run.algo,
    steps: int = Run.steps,
    seed: int = 0,
    horizon: int | None = Run.horizon,
    window: Window | None = None,
    augmented: bool = False,
    scale: float = Run.scale,
    scoring: Scoring = Run.scoring,
    labels: int = Labelling.budget,
    tried_on: str | Prompt | None = None,
    clip: str | Encoder = DEFAULT_MODEL,
    out: str | Path | None = None,
) -> Trained:
    """`horizon=None` is the paper's protocol. Several prompts train one policy that is conditioned on the goal."""
    if not 64 <= labels <= 4000:
        raise InputError(f"labels must be between 64 and 4000, not {labels}")
    first = labels * Labelling.first // Labelling.budget
    run = Run(
        env=names.canonical(env),
        prompts=tuple(as_prompts(prompts)),
        algo=algo,
        steps=steps,
        seed=seed,
        horizon=horizon,
        window=window or Window(),
        augmented=augmented,
        scale=scale,
        scoring=scoring,
        tried_on=None if tried_on is None else as_prompts(tried_on)[0],
        labelling=Labelling(first=first, refit=(labels - first) // 6, budget=labels),
    )
    encoder = load_encoder(clip)
    clip = clip if isinstance(clip, str) else encoder.identity
    folder = _folder(out, run, clip)
    task_env(run).close()
    encoder.texts([sentence for prompt in filter(None, (*run.prompts, run.tried_on)) for sentence in prompt.sentences])
    files.write_json(folder / UNFINISHED, {"run": run, "clip": clip})
    checkpoints = folder / "inferred.safetensors", folder / "control.safetensors"
    with FileLock(folder / LOCK):
        inferred = train_run(run, encoder, folder / "policy", checkpoint=checkpoints[0])
        control = train_run(run.with_reward("constant"), encoder, folder / "control", checkpoint=checkpoints[1])
    reached = inferred.outcomes[0]
    result = Trained(
        true_return=reached.true_return,
        inferred_return=reached.inferred_return,
        control_true_return=control.outcomes[0].true_return,
        scoring=scoring,
        fidelity=reached.fidelity,
        measures_prompt=inferred.measures_prompt,
        policy=folder / "policy",
        inferred=inferred,
        control=control,
    )
    files.write_json(folder / "training.json", {"format": "intentlab-training", "version": 1} | files.plain(result))
    for path in (folder / UNFINISHED, *checkpoints):
        path.unlink()
    return result
