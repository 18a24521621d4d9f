# `{part}` is a study, or `reached`. A run's slug hashes all its settings but the seed.
RUNS = Items(
    "prompt",
    (run for one in P.studies for run in runs_of(one, P.training)),
    name=lambda run: run.prompts[0].text if run.reward == "inferred" else f"{run.reward} reward",
    shown=lambda run: {name: value for name, value in plain(run).items() if name != "seed"},
    sections=["training"],
)
LABEL = step("training.label", "{part}", params=["clip"], hashes=CLIP_HASHES, env=ENVS)


rule label:
    """The frames to which a surrogate is first fitted, from episodes that end on failure or at a horizon."""
    output:
        labels=LABEL / "{env}/{ending}-{first}/labels.safetensors",
    resources:
        mem_mb=encoding_mb,
        runtime=10,
        gpu=study.gpu,
    params:
        **LABEL.params,
    script:
        STEP


TRAIN = step("training.train", "{part}", params=["clip"], after=[LABEL], run=RUNS)


rule train:
    """Train on a prompt, and evaluate the policy."""
    input:
        labels=lambda wildcards: labels_for(wildcards, RUNS.of(wildcards)),
    output:
        result=TRAIN / "{env}/{prompt}/{algo}/seed-{seed}/training.json",
    resources:
        mem_mb=encoding_mb,
        runtime=45,
    params:
        **TRAIN.params,
    script:
        STEP


CONTROL = step("training.train_control", "{part}", run=RUNS)


rule train_control:
    """The same on a constant reward, or on the true one."""
    output:
        result=CONTROL / "{env}/{prompt}/{algo}/seed-{seed}/training.json",
    resources:
        mem_mb=1500,
        runtime=45,
    params:
        **CONTROL.params,
    script:
        STEP
