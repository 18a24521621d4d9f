EDIT_SECTION = step(
    "sections.edit_section",
    "editing",
    params=["guarded", "bisection", "evaluation"],
    after=[TABLES, FILM, SURVEY],
    hashes=PUBLISHED,
)


rule edit_section:
    """Tables, figures and pages of the edited pairs."""
    input:
        agent=rules.agent.output.description,
        returns=rules.tables.output.returns,
        strong=rules.sample_pairs.output.strong,
        published=expand(rules.bisect.output.searches, seed=SEEDS, batch=PUBLISHED_BATCHES),
        held_out=expand(rules.bisect_held_out.output.searches, batch=BATCHES),
        searched=guarded_searches(f"1-{COMPARED}"),
        explained=expand(rules.evaluate.output.explained, seed=SEEDS, batch=BATCHES),
        videos=expand(rules.film.output.videos, seed=SEEDS[0], batch=BATCHES),
        surveys=expand(rules.survey.output.returns, seed=SEEDS),
    output:
        section=EDIT_SECTION / "section.json",
    resources:
        mem_mb=1500,
        runtime=15,
    params:
        **EDIT_SECTION.params,
    script:
        STEP


CASE_SECTION = step("sections.case_section", "cases", params=["guarded", "bisection"], after=[CASE], gathers=[CASES])


rule case_section:
    """The same of the named cases."""
    input:
        agent=rules.agent.output.description,
        cases=expand(rules.case.output.result, case=list(CASES)),
    output:
        section=CASE_SECTION / "section.json",
    resources:
        mem_mb=500,
        runtime=5,
    params:
        **CASE_SECTION.params,
    script:
        STEP


WORD_SECTION = step(
    "sections.word_section", "words", params=["evaluation"], after=[STEER, AUDIT_POSTURE], gathers=[TRIALS, TRUTHS]
)


rule word_section:
    """The same of steering in words."""
    input:
        agent=rules.agent.output.description,
        steered=expand(rules.steer.output.result, trial=list(TRIALS)),
        audits=expand(rules.audit_posture.output.result, truth=list(TRUTHS)),
    output:
        section=WORD_SECTION / "section.json",
    resources:
        mem_mb=500,
        runtime=5,
    params:
        **WORD_SECTION.params,
    script:
        STEP


AUDITED = audits_in("audits", P.audits)
AUDIT_SECTION = step(
    "sections.audit_section",
    "audits",
    params=["audits"],
    after=[MONOTONICITY],
    hashes=PUBLISHED | {"audits": digest(AUDITED)},
)


rule audit_section:
    """The same of the audits."""
    input:
        audited=AUDITED,
    output:
        section=AUDIT_SECTION / "section.json",
    resources:
        mem_mb=500,
        runtime=5,
    params:
        **AUDIT_SECTION.params,
    script:
        STEP


STUDIES = Items(
    "runs",
    (replace(one, seeds=tuple(sorted(one.seeds or P.training.seeds))) for one in P.studies),
    name=lambda one: one.name,
    reads=lambda one: {"runs": digest([runs_in(one), audits_in(one.name, one.audits)])},
    sections=["studies"],
    after=[TRAIN, CONTROL, *[MONOTONICITY] * any(one.audited for one in P.studies)],
)
STUDY_SECTION = step("sections.study_section", "{part}", study=STUDIES)


rule study_section:
    """The same of one training study."""
    input:
        runs=lambda wildcards: runs_in(STUDIES.of(wildcards)),
        audited=lambda wildcards: audits_in(wildcards.part, STUDIES.of(wildcards).audits),
    output:
        section=STUDY_SECTION / "{runs}/section.json",
    resources:
        mem_mb=500,
        runtime=5,
    params:
        **STUDY_SECTION.params,
    script:
        STEP


REACHING = [result_of("reached", *one) for trial in P.behaviours for one in trial_runs(trial, P.training)]
REACHED_SECTION = step(
    "sections.reached_section",
    "reached",
    params=["behaviours", "training"],
    after=[TRAIN],
    hashes={"runs": digest(REACHING)},
)


rule reached_section:
    """The same of the paper's behaviours, with reached.csv."""
    input:
        runs=REACHING,
    output:
        section=REACHED_SECTION / "section.json",
    resources:
        mem_mb=500,
        runtime=5,
    params:
        **REACHED_SECTION.params,
    script:
        STEP


REPORT = step("report.report", "report", params=["papers"], hashes=TEMPLATES, parts=study.reports)


localrules:
    report,


rule report:
    """Join the sections into reports/PRESET. Its output is its record, since the report keeps one path."""
    input:
        sections=lambda wildcards: [study.sections[part] for part in study.reports.of(wildcards)],
    output:
        REPORT.record("{parts}"),
    resources:
        mem_mb=500,
        runtime=5,
    params:
        **REPORT.params,
    script:
        STEP
