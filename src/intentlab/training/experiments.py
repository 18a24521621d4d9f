"""The training runs that an entry of `studies` stands for."""

from dataclasses import replace
from itertools import product

from intentlab.envs.names import ICONS, canonical
from intentlab.settings.rewards import Experiment, TrainingSettings, Window
from intentlab.training.spec import Run


def runs_of(experiment: Experiment, training: TrainingSettings) -> list[Run]:
    """Each distinct run on one seed, followed by its controls."""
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
                **{name: getattr(training, name) for name in ("scale", "scoring", "rollouts", "labelling")},
            )
            # With no prompt the picture plays no part, so the CartPole variants share their controls.
            plain = replace(run, env="CartPole") if run.env in ICONS else run
            runs += [run, plain.with_reward("constant")]
            runs += [plain.with_reward("true")] * (goal.true_reward and algo == "ppo")
    return list(dict.fromkeys(runs))
