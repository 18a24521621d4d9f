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
from intentlab.training.experiments import runs_of
from intentlab.vision import registry
from intentlab.workflow.keys import Items

P, step = study.params, study.step
STEP, CONDA = (str(Path(workflow.basedir, "workflow", name)) for name in ("scripts/step.py", "envs/intentlab.yaml"))
SEEDS, TASKS = sorted(P.evaluation.seeds), tasks_of(P.agent)

# What a job needs to hold the agent, or the encoder. Each rule adds its own work.
AGENT_MB, AGENT_GPU = memory_mb(P.agent), study.gpu * uses_torch(P.agent)
CLIP_MB, CLIP_HASHES = registry.memory_mb(P.clip.model), registry.encoder_hashes(P.clip.model)
WORDS_MB = registry.memory_mb(P.words.clip.model)
PUBLISHED, TEMPLATES = (hash_folder(PACKAGE / name) for name in ("analysis/published", "reporting/assets"))


wildcard_constraints:
    **dict.fromkeys(["part", "parts", "env", "prompt", "prompts", "case", "trial", "truth", "runs", "algo"], "[^/]+"),
    seed=r"\d+",
    batch=r"\d+-\d+",


def sees(goals):
    """Whether any of the goals is a sentence or an image, and so needs the pose index."""
    return any(map(is_visual, goals))


def behind_goals(goals):
    """Hashes of the images, plug-ins and pose index behind some goals."""
    return goal_hashes(TASKS, goals) | ({"pose index": POSES.key} if sees(goals) else {})


@cache
def behind_env(name):
    """Hashes of a plug-in's code behind an environment. Gymnasium is imported only if there can be any."""
    return import_module("intentlab.envs.truths").environment_hashes(name) if P.plugins else {}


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
    return [path.format(part=part, env=ENVS.slug(one.env), prompts=AUDITS.slug(one)) for one in map(with_env, audits)]


def labels_for(wildcards, run):
    ending = "horizon" if run.horizon else "failure"
    path = rules.label.output.labels.format(part=wildcards.part, env=wildcards.env, ending=ending)
    return path if run.scoring == "surrogate" else []


def runs_in(experiment):
    return [
        (rules.train if run.prompts else rules.train_control).output.result.format(
            part=experiment.name, env=ENVS.slug(run.env), prompt=RUNS.slug(run), algo=run.algo, seed=seed
        )
        for run in runs_of(experiment, P.training)
        for seed in experiment.seeds
    ]
