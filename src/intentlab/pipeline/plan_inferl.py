"""The jobs of the audits and of the training studies."""

from contextlib import closing
from dataclasses import replace
from itertools import product
from pathlib import Path

from intentlab import files
from intentlab.config.schema import Params, PromptParams, Study
from intentlab.envs import names
from intentlab.errors import InputError
from intentlab.pipeline.rules import job
from intentlab.provenance.jobs import Job
from intentlab.settings.rewards import Labelling, Prompt, Window
from intentlab.training.spec import Run

PUBLISHED = Path(__file__).parents[1] / "reporting" / "published"
MAX_AUDIT_FRAMES, MAX_RUNS = 200_000, 2000


def _prompt(given: str | PromptParams) -> Prompt:
    return Prompt(given) if isinstance(given, str) else Prompt(**given.model_dump())


def _environment(name: str, algos: list[str] | tuple[()] = ()) -> str:
    """The name in its one spelling. Those outside the paper are made once, to check them."""
    name = names.canonical(name)
    if name in names.GYMNASIUM_IDS:
        discrete = name in names.ICONS
    else:
        from intentlab.envs.make import make_state_env

        with closing(make_state_env(name)) as env:
            discrete = not env.action_space.shape
    if "dqn" in algos and not discrete:
        raise InputError(f"DQN needs discrete actions, and those of {name} are continuous; use ppo")
    return name


def _audit(p: Params, env: str, prompts: list[Prompt], window: int) -> Job:
    amount, clip = p.collection, p.clip.model_dump()
    if window > amount.segment_length:
        raise InputError(f"a window of {window} frames needs a collection.segment_length of at least {window}")
    if (frames := amount.episodes * amount.max_steps + amount.segments * amount.segment_length) > MAX_AUDIT_FRAMES:
        raise InputError(f"collection asks for up to {frames} frames an audit, and the limit is {MAX_AUDIT_FRAMES}")
    collected = [
        job("collect", {"env": env, "kind": kind, "amount": amount.model_dump()}) for kind in ("episodes", "segments")
    ]
    encoded = [job("encode", {"env": env, "clip": clip}, collected=one) for one in collected]
    return job(
        "audit", {"env": env, "clip": clip, "prompts": prompts, "window": window}, collected=collected, encoded=encoded
    )


def audit_section(p: Params) -> Job:
    audits = [_audit(p, _environment(a.env), list(map(_prompt, a.prompts)), a.window) for a in p.audits]
    return job("audit_section", {}, {"published": files.sha256(PUBLISHED / "inferl_table1.csv")}, audits=audits)


def _train(p: Params, run: Run) -> Job:
    if run.reward != "inferred":
        # With no prompt the picture plays no part, so the CartPole variants share their controls.
        return job("train", {"run": replace(run, env="CartPole" if run.env in names.ICONS else run.env), "clip": None})
    clip, labels = p.clip.model_dump(), None
    if run.scoring == "surrogate":
        labels = job(
            "label", {"env": run.env, "terminating": run.horizon is None, "count": run.labelling.first, "clip": clip}
        )
    return job("train", {"run": run, "clip": clip}, labels=labels)


def study_section(p: Params, study: Study) -> Job:
    settings, audits = p.training, []
    runs: list[Run] = []
    if settings.labelling.budget < settings.labelling.first:
        raise InputError(
            f"training.labelling.budget must be at least training.labelling.first ({settings.labelling.first})"
        )
    for goal in study.goals:
        env, prompts = _environment(goal.env, list(goal.algos)), list(map(_prompt, goal.prompts))
        groups = [tuple(prompts)] if study.tried_on else [(prompt,) for prompt in prompts]
        seeds = sorted(study.seeds or settings.seeds)
        if len(runs) + len(groups) * len(goal.algos) * len(study.windows) * len(seeds) > MAX_RUNS:
            raise InputError(f"the study {study.name} has over {MAX_RUNS} runs, which is the limit")
        for group, algo, window, seed in product(groups, goal.algos, study.windows, seeds):
            run = Run(
                env=env,
                prompts=group,
                algo=algo,
                steps=study.steps,
                seed=seed,
                horizon=study.horizon,
                window=Window(window.size, window.form),
                augmented=window.augmented,
                scale=settings.scale,
                scoring=settings.scoring,
                tried_on=_prompt(study.tried_on) if study.tried_on else None,
                rollouts=settings.rollouts,
                labelling=Labelling(**settings.labelling.model_dump()),
            )
            runs += [
                run,
                run.with_reward("constant"),
                *[run.with_reward("true")] * (goal.true_reward and algo == "ppo"),
            ]
        audits += [_audit(p, env, prompts, 1)] * study.audited
    trained = {one.key: one for one in (_train(p, run) for run in runs)}
    return job("study_section", {"name": study.name, "title": study.title}, runs=list(trained.values()), audits=audits)
