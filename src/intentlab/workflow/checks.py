"""What can be found wrong with params.yaml before any job runs, beyond each section's own ranges."""

from intentlab.agents.load import tasks_of
from intentlab.envs import names
from intentlab.errors import InputError, unknown
from intentlab.goals.captions import TEMPLATES
from intentlab.goals.names import TEXT, check_distinct, check_goal, sentence
from intentlab.plugins import load_plugins
from intentlab.settings.params import Params
from intentlab.tasks.plans import LOOKS
from intentlab.training.experiments import runs_of, trial_runs
from intentlab.training.spec import Run
from intentlab.vision.prompts import phrased
from intentlab.vision.registry import check_encoder

MAX_PAIRS, MAX_RUNS = 5000, 2000
RESERVED = ("all", "agent", "editing", "cases", "words", "audits", "report", "walker", "pose_index")


def _check_goals(p: Params) -> list[str]:
    """Returns the sentences among the goals."""
    tasks, goals = tasks_of(p.agent), [goal for case in p.cases for goal in case.goals]
    if p.pairs:
        goals += (paired := p.pairs.tasks or tasks.standard)
        if p.pairs.per_task >= len(paired):
            raise InputError(f"pairs.per_task is {p.pairs.per_task}, but must be at most {len(paired) - 1}")
        if (count := len(paired) * p.pairs.per_task) > MAX_PAIRS:
            raise InputError(f"pairs asks for {count} pairs, and the limit is {MAX_PAIRS}")
    for case in p.cases:
        check_distinct(tasks, case.wanted, list(case.avoid))
        if case.judged_by not in (None, *tasks.standard):
            raise unknown(f"standard task in judged_by of {case.name}:", str(case.judged_by), tasks.standard)
    for trial in p.words.trials:
        goals += [*trial.tasks, *(TEXT + text for text in trial.sentences)]
    for audit in p.words.audits:
        goals += [audit.truth, *(TEXT + text for text in audit.prompts)]
    for goal in goals:
        check_goal(tasks, goal)
    return [sentence(goal) for goal in goals if goal.startswith((TEXT, LOOKS))]


def _checked_runs(p: Params) -> list[Run]:
    runs = [run for trial in p.behaviours for run, _ in trial_runs(trial, p.training)]
    for study in p.studies:
        if study.name in RESERVED or (study.name == "reached" and p.behaviours):
            raise InputError(f"the name {study.name!r} is taken; give the study another")
        count = sum(len(goal.algos) * (1 if study.tried_on else len(goal.prompts)) for goal in study.goals)
        if count * len(study.windows) * len(study.seeds or p.training.seeds) > MAX_RUNS:
            raise InputError(f"the study {study.name} has over {MAX_RUNS} runs, which is the limit")
        runs += runs_of(study, p.training)
    return runs


def _is_known(env: str, truth: str | None) -> bool:
    """Whether an environment and its truth are the paper's, so that checking them needs no import."""
    return env in names.GYMNASIUM_IDS and (truth is None or names.BEHAVIOUR_ENVS.get(truth) == env)


def _check_environments(p: Params, runs: list[Run]) -> None:
    for env, truth in {(names.canonical(audit.env), audit.truth) for audit in p.audits}:
        if not _is_known(env, truth):
            from intentlab.envs.make import make_state_env

            make_state_env(env, truth=truth).close()
    for run in runs:
        if not _is_known(run.env, run.truth) or run.algo not in (
            "ppo",
            "ppo_annealed",
            "dqn" if run.env in names.ICONS else "sac",
        ):
            from intentlab.training.learner import task_env

            task_env(run).close()


def check_params(p: Params) -> None:
    """Load the study's plug-ins, and check its goals, environments and sentences."""
    try:
        load_plugins(p.plugins)
        sentences: dict[str, list[str]] = {p.clip.model: []}
        sentences |= {p.words.clip.model: phrased(_check_goals(p), TEMPLATES)}
        _check_environments(p, runs := _checked_runs(p))
        scored = [(audit.source, audit.prompts) for audit in p.audits]
        scored += [(run.source, (*run.prompts, *filter(None, [run.tried_on]))) for run in runs]
        for source, prompts in scored:
            sentences.setdefault(source.clip or p.clip.model, []).extend(s for one in prompts for s in one.sentences)
        for model, own in sentences.items():
            check_encoder(model, own)
    except InputError as error:
        raise InputError(f"params.yaml: {error}") from error
