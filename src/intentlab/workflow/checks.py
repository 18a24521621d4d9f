"""What can be found wrong with params.yaml before any job runs, beyond each section's own ranges."""

from intentlab.agents.load import tasks_of
from intentlab.envs import names
from intentlab.errors import InputError, unknown
from intentlab.goals.captions import TEMPLATES
from intentlab.goals.names import TEXT, check_distinct, check_goal, sentence
from intentlab.plugins import load_plugins
from intentlab.settings.params import Params
from intentlab.tasks.plans import LOOKS
from intentlab.training.experiments import runs_of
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


def _check_environments(p: Params) -> None:
    """Those outside the paper are made once. The paper's are known, and checking them imports nothing."""
    for name in set(map(names.canonical, p.environments)) - set(names.GYMNASIUM_IDS):
        from intentlab.envs.make import make_state_env

        make_state_env(name).close()
    for study in p.studies:
        if study.name in RESERVED:
            raise InputError(f"the name {study.name!r} is taken; give the study another")
        count = sum(len(goal.algos) * (1 if study.tried_on else len(goal.prompts)) for goal in study.goals)
        if count * len(study.windows) * len(study.seeds or p.training.seeds) > MAX_RUNS:
            raise InputError(f"the study {study.name} has over {MAX_RUNS} runs, which is the limit")
        for run in runs_of(study, p.training):
            if run.env not in names.GYMNASIUM_IDS or (run.algo != "ppo" and run.env not in names.ICONS):
                from intentlab.training.learner import task_env

                task_env(run).close()


def check_params(p: Params) -> None:
    """Load the study's plug-ins, and check its goals, environments and sentences."""
    try:
        load_plugins(p.plugins)
        check_encoder(p.words.clip.model, phrased(_check_goals(p), TEMPLATES))
        _check_environments(p)
        prompts = [prompt for audit in p.audits for prompt in audit.prompts]
        prompts += [prompt for study in p.studies for goal in study.goals for prompt in goal.prompts]
        prompts += [study.tried_on for study in p.studies if study.tried_on]
        check_encoder(p.clip.model, [text for prompt in prompts for text in prompt.sentences])
    except InputError as error:
        raise InputError(f"params.yaml: {error}") from error
