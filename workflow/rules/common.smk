from dataclasses import replace
from functools import cache
from importlib import import_module

from intentlab.agents.load import agent_hashes, memory_mb, tasks_of, uses_torch
from intentlab.editing.seeds import reserved
from intentlab.envs.names import canonical
from intentlab.files import plain
from intentlab.goals.names import TEXT, goal_hashes, is_visual
from intentlab.provenance.code import PACKAGE
from intentlab.provenance.records import digest, hash_folder
from intentlab.settings.frames import FrameSource
from intentlab.training.experiments import runs_of, trial_runs
from intentlab.vision import registry
from intentlab.workflow.keys import Items

P, step = study.params, study.step
STEP = str(Path(workflow.basedir, "workflow/scripts/step.py"))
SEEDS, TASKS = sorted(P.evaluation.seeds), tasks_of(P.agent)

# What a job needs to hold the agent, or the encoder. Each rule adds its own work.
AGENT_MB, AGENT_GPU = memory_mb(P.agent), study.gpu * uses_torch(P.agent)
CLIP_MB, CLIP_HASHES = registry.memory_mb(P.clip.model), registry.encoder_hashes(P.clip.model)
WORDS_MB = registry.memory_mb(P.words.clip.model)
PUBLISHED, TEMPLATES = hash_folder(PACKAGE / "analysis/published", "*.csv"), hash_folder(PACKAGE / "reporting/assets")


wildcard_constraints:
    **dict.fromkeys(["part", "parts", "env", "prompt", "prompts", "case", "trial", "truth", "runs", "algo"], "[^/]+"),
    seed=r"\d+",
    first=r"\d+",
    batch=r"\d+-\d+",


def sees(goals):
    """Whether any of the goals is a sentence or an image, and so needs the pose index."""
    return any(map(is_visual, goals))


def behind_tasks(goals):
    """Hashes of a list of goals, and of the images and plug-ins behind them."""
    return goal_hashes(TASKS, goals) | {"goals": digest(goals)}


def behind_goals(goals):
    """Hashes of the images, plug-ins and pose index behind some goals."""
    return goal_hashes(TASKS, goals) | ({"pose index": POSES.key} if sees(goals) else {})


def as_source(env):
    return FrameSource(env) if isinstance(env, str) else env


def env_of(audit_or_run):
    """Its wildcard `env`. That is a bare name, unless it has a truth, a view, an exposure or an encoder of its own."""
    source = audit_or_run.source
    return ENVS.slug(source.env if source == FrameSource(source.env) else source)


@cache
def behind_env(env):
    """Hashes of an environment's own encoder, and of a plug-in's code. Gymnasium is imported only if there is any."""
    source = as_source(env)
    hashes = registry.encoder_hashes(source.clip) if source.clip else {}
    return hashes | (
        import_module("intentlab.envs.truths").environment_hashes(source.env, source.truth) if P.plugins else {}
    )


def encoding_mb(wildcards):
    return registry.memory_mb(as_source(ENVS.of(wildcards)).clip or P.clip.model) + 500


def poses_for(goals):
    return rules.index_poses.output.pose_index if sees(goals) else []


def vectors_for(seed):
    """A seed draws its own inference states, unless all of them are used."""
    return expand(rules.embed.output.vectors, seed=seed if P.embedding.samples else 0)[0]


def batches(span, size):
    """Cut pair numbers such as `1-117` into `1-32`, `33-64` and so on."""
    first, last = map(int, span.split("-"))
    return [f"{at}-{min(at + size - 1, last)}" for at in range(first, last + 1, size)]


def guarded_searches(batch):
    return expand(rules.guard.output.searches, batch=batches(batch, GUARDED_BATCH) if P.guarded else [])


def all_audits():
    return [with_env(audit) for audit in (*P.audits, *(audit for one in P.studies for audit in one.audits))]


def with_env(audit):
    return replace(audit, env=canonical(audit.env))


def scores_of(wildcards, audit):
    prompts = [PROMPTS.slug(one) for one in audit.singly]
    return expand(rules.score.output.scores, part=wildcards.part, env=wildcards.env, prompt=prompts)


def audits_in(part, audits):
    path = getattr(rules, JUDGING).output.result
    return [path.format(part=part, env=env_of(one), prompts=AUDITS.slug(one)) for one in map(with_env, audits)]


def labels_for(wildcards, run):
    ending = "failure" if run.horizon is None else "horizon"
    path = rules.label.output.labels.format(
        part=wildcards.part, env=wildcards.env, ending=ending, first=run.labelling.first
    )
    return path if run.scoring == "surrogate" else []


def result_of(part, run, seed):
    path = (rules.train if run.prompts else rules.train_control).output.result
    return path.format(part=part, env=env_of(run), prompt=RUNS.slug(run), algo=run.algo, seed=seed)


def runs_in(experiment):
    return [
        result_of(experiment.name, run, seed) for run in runs_of(experiment, P.training) for seed in experiment.seeds
    ]
