"""Collect, encode and audit."""

from pathlib import Path

from intentlab import files
from intentlab.auditing import collect as collecting
from intentlab.auditing.audit import audit_prompts, save_extremes
from intentlab.auditing.collect import Trajectories
from intentlab.settings.rewards import Collection, Prompt
from intentlab.stages.context import Context, clip_for


def _trajectories(folder: Path) -> Trajectories:
    return Trajectories.from_arrays(files.read_arrays(folder / "trajectories.safetensors"))


def collect(job: Context) -> None:
    gather = collecting.random_episodes if job.params["kind"] == "episodes" else collecting.graded_segments
    trajectories = gather(job.params["env"], Collection(**job.params["amount"]))
    files.write_arrays(job.out / "trajectories.safetensors", trajectories.as_arrays())


def encode(job: Context) -> None:
    embeddings = _trajectories(job.inputs["collected"][0]).encode(job.params["env"], clip_for(job))
    files.write_arrays(job.out / "embeddings.safetensors", {"embeddings": embeddings})


def audit(job: Context) -> None:
    episodes, segments = map(_trajectories, job.inputs["collected"])
    whole, cut = (
        files.read_arrays(folder / "embeddings.safetensors")["embeddings"] for folder in job.inputs["encoded"]
    )
    evidence = collecting.evidence(job.params["env"], episodes.footage(whole), segments, cut)
    result = audit_prompts(evidence, [Prompt(**p) for p in job.params["prompts"]], clip_for(job), job.params["window"])
    save_extremes(result, job.out)
    job.save(result)
