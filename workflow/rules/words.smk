CASES = Items(
    "case",
    map(P.with_method, P.cases),
    name=lambda edit: edit.case.name,
    reads=lambda edit: behind_goals(edit.case.goals),
    sections=["cases", "guarded", "bisection"],
    after=[POSES] * any(sees(case.goals) for case in P.cases),
)
CASE = step(
    "words.case",
    "cases",
    params=["embedding", "evaluation", "video"],
    after=[AGENT, OBSERVER],
    hashes=STANDARD,
    edit=CASES,
)


rule case:
    """One named edit, with its video and filmstrip."""
    input:
        agent=rules.agent.output.description,
        plans=PLANS,
        pose_index=lambda wildcards: poses_for(CASES.of(wildcards).case.goals),
    output:
        result=CASE / "{case}/case.json",
    resources:
        mem_mb=AGENT_MB + WORDS_MB + 500,
        runtime=15,
        gpu=AGENT_GPU,
    params:
        **CASE.params,
    script:
        STEP


TRIALS = Items(
    "trial",
    P.words.trials,
    name=lambda one: " ".join([one.kind, *one.tasks]),
    reads=lambda one: behind_goals([*one.tasks, *(TEXT + text for text in one.sentences[:1])]),
    sections=["words"],
)
STEER = step("words.steer", "words", params=["embedding", "evaluation"], after=[POSES], hashes=STANDARD, trial=TRIALS)


rule steer:
    """A request's sentences, beside the same from its task's reward."""
    input:
        agent=rules.agent.output.description,
        pose_index=rules.index_poses.output.pose_index,
    output:
        result=STEER / "{trial}/steered.json",
    resources:
        mem_mb=AGENT_MB + WORDS_MB,
        runtime=5,
    params:
        **STEER.params,
    script:
        STEP


TRUTHS = Items(
    "truth", P.words.audits, name=lambda one: one.truth, reads=lambda one: behind_goals([one.truth]), sections=["words"]
)
AUDIT_POSTURE = step(
    "words.audit_posture",
    "words",
    params=["collection.seed", "collection.episodes", "collection.segments"],
    after=[POSES],
    audit=TRUTHS,
)


rule audit_posture:
    """Audit sentences with a named task as the truth."""
    input:
        agent=rules.agent.output.description,
        pose_index=rules.index_poses.output.pose_index,
    output:
        result=AUDIT_POSTURE / "{truth}/audit.json",
    resources:
        mem_mb=AGENT_MB + WORDS_MB,
        runtime=5,
    params:
        **AUDIT_POSTURE.params,
    script:
        STEP
