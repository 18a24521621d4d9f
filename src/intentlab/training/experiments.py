"""The training runs that an entry of `studies` or of `behaviours` stands for."""

from dataclasses import replace
from itertools import product
from typing import Any

from intentlab.envs.names import BEHAVIOUR_ENVS, ICONS, canonical
from intentlab.settings.frames import Window
from intentlab.settings.training import BehaviourTrial, Experiment, Labelling, TrainingSettings
from intentlab.training.spec import Run


def _shared(training: TrainingSettings, labelling: Labelling | None) -> dict[str, Any]:
    shared = {name: getattr(training, name) for name in ("scale", "scoring", "rollouts")}
    return shared | {"labelling": labelling or training.labelling}


def runs_of(experiment: Experiment, training: TrainingSettings) -> list[Run]:
    """Return each distinct run on one seed, followed by its controls."""
    runs: list[Run] = []
    for goal in experiment.goals:
        groups = [goal.prompts] if experiment.tried_on else [(prompt,) for prompt in goal.prompts]
        for prompts, algo, window in product(groups, goal.algos, experiment.windows):
            run = Run(
                env=canonical(goal.env),
                prompts=prompts,
                algo=algo,
                window=Window(window.size, window.form),
                augmented=window.augmented,
                **{name: getattr(experiment, name) for name in ("steps", "horizon", "tried_on")},
                **{name: getattr(goal, name) for name in ("view", "truth", "discount")},
                **_shared(training, experiment.labelling),
            )
            # With no prompt the picture plays no part, so the CartPole variants share their controls.
            plain = replace(run, env="CartPole") if run.env in ICONS and not run.truth else run
            runs += [run, plain.with_reward("constant")]
            runs += [plain.with_reward("true")] * (goal.true_reward and algo != "dqn")
            runs += [run.with_reward("unrelated")] * goal.unrelated
    return list(dict.fromkeys(runs))


def trial_runs(trial: BehaviourTrial, training: TrainingSettings) -> list[tuple[Run, int]]:
    """Return each seed's run on the trial's reward, followed by each seed's run on the paper's prompt."""
    env, own = (
        BEHAVIOUR_ENVS[trial.name],
        {name: getattr(trial, name) for name in ("algo", "steps", "horizon", "discount")},
    )
    runs = [(Run(env, (trial.reward,), truth=trial.name, **own, **_shared(training, trial.labelling)), trial.seeds)]
    if paper := trial.published:
        shared = _shared(training, paper.labelling)
        runs.append((Run(env, (paper.prompt,), steps=paper.steps, horizon=None, **shared), paper.seeds))
    return [(run, seed) for run, seeds in runs for seed in sorted(seeds or training.seeds)]
