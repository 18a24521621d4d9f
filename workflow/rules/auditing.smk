# `{part}` is `audits`, or a study that audits its own prompts. The store lets them share equal results.
ENVS = Items(
    "env",
    name=lambda env: as_source(env).env,
    shown=lambda env: plain(as_source(env)),
    reads=behind_env,
    sections=["plugins"],
)
AUDITS = Items("prompts", all_audits(), name=lambda one: f"{len(one.prompts)} prompts")
PROMPTS = Items(
    "prompt", (one for audit in AUDITS.values() for one in audit.singly), name=lambda one: one.prompts[0].text
)
COLLECT = step("auditing.collect", "{part}", params=["collection"], env=ENVS)


rule collect:
    """Whole episodes of a random policy, or graded segments of one length."""
    output:
        trajectories=COLLECT / "{env}/{kind}/trajectories.safetensors",
    resources:
        mem_mb=1000,
        runtime=5,
    params:
        **COLLECT.params,
    script:
        STEP


ENCODE = step("auditing.encode", "{part}", params=["clip"], after=[COLLECT], hashes=CLIP_HASHES, env=ENVS)


rule encode:
    """Render the trajectories, and encode their frames."""
    input:
        trajectories=rules.collect.output.trajectories,
    output:
        embeddings=ENCODE / "{env}/{kind}/embeddings.safetensors",
    resources:
        mem_mb=encoding_mb,
        runtime=15,
        gpu=study.gpu,
    params:
        **ENCODE.params,
    script:
        STEP


SCORE = step("auditing.score", "{part}", params=["clip"], after=[ENCODE], audit=PROMPTS, env=ENVS)


rule score:
    """One prompt's score of each episode and segment, beside those of unrelated prompts."""
    input:
        trajectories=expand(rules.collect.output.trajectories, kind=["episodes", "segments"], allow_missing=True),
        embeddings=expand(rules.encode.output.embeddings, kind=["episodes", "segments"], allow_missing=True),
    output:
        scores=SCORE / "{env}/{prompt}/scores.csv",
    resources:
        mem_mb=encoding_mb,
        runtime=5,
    params:
        **SCORE.params,
    script:
        STEP


MONOTONICITY = step("auditing.monotonicity", "{part}", after=[SCORE], audit=AUDITS)
# A study called `monotonicity`, as the paper preset has, keeps that name as its target.
JUDGING = "monotonicity" + "_of_prompts" * any(one.name == "monotonicity" for one in P.studies)


rule monotonicity:
    """Section 4.1 of the InfeRL paper, the controlled metric, and each prompt's verdict."""
    name:
        JUDGING
    input:
        scores=lambda wildcards: scores_of(wildcards, AUDITS.of(wildcards)),
    output:
        result=MONOTONICITY / "{env}/{prompts}/audit.json",
    resources:
        mem_mb=500,
        runtime=5,
    params:
        **MONOTONICITY.params,
    script:
        STEP
