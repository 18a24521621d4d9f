"""Train on a prompt, beside its controls."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from intentlab import files, progress
from intentlab.analysis.intervals import Estimate, mean_interval
from intentlab.analysis.teaching import Teaching, judge_teaching
from intentlab.api import folders
from intentlab.envs import names
from intentlab.envs.truths import Truth, environment_hashes, truth_name
from intentlab.errors import InputError
from intentlab.reporting.reward_curves import write_reward_curves
from intentlab.settings.frames import View, Window
from intentlab.settings.training import Algorithm, Labelling, Scoring, TrainingSettings
from intentlab.training.labels import Labels
from intentlab.training.learner import labels_for, task_env
from intentlab.training.results import Fidelity, Training
from intentlab.training.spec import Run
from intentlab.training.train import train_run
from intentlab.vision.prompts import PromptLike, as_prompts, encoder_for
from intentlab.vision.protocol import Encoder

UNFINISHED, LOCK, RESULT, CHECKPOINT = "unfinished.json", ".lock", "run.json", "checkpoint.safetensors"
DEFAULT_SEEDS, PROGRESS_POINTS = (0, 1, 2), 10


@dataclass(frozen=True)
class Trained(Teaching):
    """What a prompt taught, beside its controls. Returns are for the first prompt.

    Attributes:
        taught: `yes`, `no` or `inconclusive`.
        reason: The verdict in words.
        returns: Each seed's true return, under the keys `inferred`, `unrelated`, `true`, `constant` and `random`.
        unfaithful_seeds: The number of seeds whose surrogate did not follow the prompt.
        true_return: The first seed's true return, with its interval.
        policy: The folder of the first seed's policy, for `load_policy`.
        video: The path of that policy's video.
        curves: The path of the plot of the learning curves.
        inferred: The first seed's run on the prompt. Its `outcomes` cover every goal.
        control: The first seed's run on a constant reward.
    """

    seeds: list[int]
    returns: dict[str, list[float]]
    unfaithful_seeds: int
    # The rest is of the first seed.
    true_return: Estimate
    inferred_return: Estimate | None
    control_true_return: Estimate
    scoring: str
    fidelity: Fidelity | None
    measures_prompt: bool
    policy: Path
    video: Path
    curves: Path
    inferred: Training
    control: Training


def _folder(out: str | Path | None, asked: Any) -> Path:
    """Return the folder to train in. One that this same call left unfinished is taken up again."""

    def resumable(folder: Path) -> bool:
        if not (folder / UNFINISHED).is_file() or files.read_json(folder / UNFINISHED) != asked:
            return False
        with suppress(Timeout), FileLock(folder / LOCK, timeout=0):
            return True
        return False  # it is still running

    if out is None:
        return next(filter(resumable, sorted(Path("runs").glob("train-*"))), folders.new_folder("train"))
    return Path(out) if resumable(Path(out)) else folders.empty_folder(out)


def _train_once(run: Run, encoder: Encoder, folder: Path, first: Labels | None) -> Training:
    """Train a run, or read its result back if an interrupted call had finished it."""
    if not (folder / RESULT).is_file():
        files.write_json(folder / RESULT, train_run(run, encoder, folder, first, folder / CHECKPOINT, PROGRESS_POINTS))
    (folder / CHECKPOINT).unlink(missing_ok=True)
    return files.read_as(folder / RESULT, Training)


def _train_all(runs: Sequence[Run], encoder: Encoder, folder: Path) -> dict[str, list[Training]]:
    """Train on each reward. The constant one, which has no part in the verdict, gets only the first seed."""
    constant, first = runs[0].with_reward("constant"), labels_for(runs[0], encoder)
    results: dict[str, list[Training]] = defaultdict(list)
    every = [*runs, *(run.with_reward(reward) for reward in ("unrelated", "true") for run in runs), constant]  # type: ignore[arg-type]
    for run in progress.shown(every, "training on the prompt and its controls"):
        name = {runs[0]: "policy", constant: "control"}.get(run, f"{run.reward}/seed-{run.seed}")
        results[run.reward].append(_train_once(run, encoder, folder / name, first if run.is_scored else None))
    return results


def train(
    env: str,
    prompts: PromptLike | Sequence[PromptLike],
    *,
    algo: Algorithm = Run.algo,
    steps: int = Run.steps,
    seed: int | None = None,
    seeds: Sequence[int] | None = None,
    horizon: int | None = Run.horizon,
    window: Window | None = None,
    augmented: bool = False,
    view: View | None = None,
    truth: str | Truth | None = None,
    discount: float | None = None,
    scale: float = Run.scale,
    scoring: Scoring = Run.scoring,
    labels: int = Labelling.budget,
    tried_on: PromptLike | None = None,
    clip: str | Encoder | None = None,
    out: str | Path | None = None,
) -> Trained:
    """Train a policy on a prompt's reward, train the controls, and say whether the prompt taught anything.

    Args:
        env: One of the InfeRL paper's environments, or any Gymnasium id that renders.
        prompts: A sentence, a `Prompt`, a `Reward` or the `Path` of a reward file, or a list of those. Several train
            one policy that is told which is its goal.
        algo: `ppo`, `ppo_annealed`, `dqn` or `sac`.
        steps: The environment steps of each run.
        seed: A single seed, which is too few for a verdict.
        seeds: The training seeds. By default they are 0, 1 and 2.
        horizon: The length of every episode. With None a failure ends the episode, as in the paper.
        window: The `Window` of frames behind one reward. By default it is one frame.
        augmented: Whether the policy sees the observations of the whole window.
        view: The `View` that says which part of each frame is scored.
        truth: A registered truth's name or a function `truth(observations, actions)`, in place of the environment's
            reward.
        discount: The discount factor γ. By default it is the algorithm's own.
        scale: A factor on the reward, which the paper calls α.
        scoring: `surrogate` scores frames by a fast regression, and `exact` by the model itself.
        labels: The most frames that the model scores for the surrogate.
        tried_on: A further prompt to try the policy on, after training on several.
        clip: The image-text model, as a name or an `Encoder`. By default it is a found reward's own, or CLIP ViT-B/32.
        out: The folder for the policies, videos and curves. By default it is a new one under `runs/`. An interrupted
            call resumes when it is repeated.
    """
    if not 64 <= labels <= 4000:
        raise InputError(f"labels must be between 64 and 4000, not {labels}")
    if seed is not None and seeds is not None:
        raise InputError("give either one seed or several seeds, not both")
    seeds = [seed] if seed is not None else TrainingSettings(DEFAULT_SEEDS if seeds is None else tuple(seeds)).seeds
    first, check = (labels * share // Labelling.budget for share in (Labelling.first, Labelling.check))
    run = Run(
        env=names.canonical(env),
        prompts=tuple(as_prompts(prompts)),
        algo=algo,
        steps=steps,
        seed=seeds[0],
        horizon=horizon,
        window=window or Window(),
        augmented=augmented,
        scale=scale,
        scoring=scoring,
        tried_on=None if tried_on is None else as_prompts(tried_on)[0],
        labelling=Labelling(first=first, refit=(labels - first) // 6, budget=labels, check=check),
        view=view or View(),
        truth=truth_name(truth),
        discount=discount,
    )
    goals = list(filter(None, (*run.prompts, run.tried_on)))
    encoder = encoder_for(goals, clip)
    task_env(run).close()
    encoder.texts([sentence for goal in goals for sentence in goal.sentences])
    asked = {"run": run, "seeds": seeds, "clip": encoder.identity, "code": environment_hashes(run.env, run.truth)}
    folder = _folder(out, files.plain(asked))
    files.write_json(folder / UNFINISHED, asked)
    with FileLock(folder / LOCK):
        results = _train_all([replace(run, seed=one) for one in seeds], encoder, folder)
    returns = {name: [one.outcomes[0].true_return.mean for one in seeded] for name, seeded in results.items()}
    returns["random"] = [one.random_return for one in results["inferred"]]
    unfaithful = sum(not one.measures_prompt for one in results["inferred"])
    teaching = judge_teaching(returns["inferred"], returns["random"], returns["unrelated"], unfaithful)
    write_reward_curves(results, mean_interval(returns["random"]).mean, folder / "curves")
    inferred, control = results["inferred"][0], results["constant"][0]
    reached = inferred.outcomes[0]
    result = Trained(
        taught=teaching.taught,
        reason=teaching.reason,
        seeds=list(seeds),
        returns=returns,
        unfaithful_seeds=unfaithful,
        true_return=reached.true_return,
        inferred_return=reached.inferred_return,
        control_true_return=control.outcomes[0].true_return,
        scoring=scoring,
        fidelity=reached.fidelity,
        measures_prompt=inferred.measures_prompt,
        policy=folder / "policy",
        video=folder / "policy" / reached.video,
        curves=folder / "curves.png",
        inferred=inferred,
        control=control,
    )
    files.write_json(folder / "training.json", {"format": "intentlab-training", "version": 1} | files.plain(result))
    (folder / UNFINISHED).unlink()
    return result
