"""Label frames and train."""

from intentlab import files
from intentlab.stages.context import Context, clip_for
from intentlab.training.labels import Labels, first_labels
from intentlab.training.spec import Run
from intentlab.training.train import train_run


def label(job: Context) -> None:
    labels = first_labels(job.params["env"], job.params["terminating"], job.params["count"], clip_for(job))
    files.write_arrays(job.out / "labels.safetensors", vars(labels))


def train(job: Context) -> None:
    folder = job.folder("labels")
    labels = Labels(**files.read_arrays(folder / "labels.safetensors")) if folder else None
    job.save(train_run(Run(**job.params["run"]), clip_for(job), job.out, labels, job.checkpoint))
