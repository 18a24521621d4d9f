# Tables and figures of the edits.
use rule base as edit_section with:
    input:
        unpack(study.inputs("edit_section", ancient)),
    output:
        result=report(
            directory(study.result("edit_section")),
            patterns=["tables/{name}.csv", "figures/{name}.png"],
            caption="../report/section.rst",
            category="edit_section",
        ),
        record=study.record("edit_section"),
    log:
        study.log("edit_section"),
    resources:
        mem_mb=1500,
        runtime=15,


# Of the named cases.
use rule base as case_section with:
    input:
        unpack(study.inputs("case_section", ancient)),
    output:
        result=report(
            directory(study.result("case_section")),
            patterns=["tables/{name}.csv", "figures/{name}.png"],
            caption="../report/section.rst",
            category="case_section",
        ),
        record=study.record("case_section"),
    log:
        study.log("case_section"),
    resources:
        mem_mb=500,
        runtime=5,


# Of steering in words.
use rule base as word_section with:
    input:
        unpack(study.inputs("word_section", ancient)),
    output:
        result=report(
            directory(study.result("word_section")),
            patterns=["tables/{name}.csv", "figures/{name}.png"],
            caption="../report/section.rst",
            category="word_section",
        ),
        record=study.record("word_section"),
    log:
        study.log("word_section"),
    resources:
        mem_mb=500,
        runtime=5,


# Of the audits.
use rule base as audit_section with:
    input:
        unpack(study.inputs("audit_section", ancient)),
    output:
        result=report(
            directory(study.result("audit_section")),
            patterns=["tables/{name}.csv", "figures/{name}.png"],
            caption="../report/section.rst",
            category="audit_section",
        ),
        record=study.record("audit_section"),
    log:
        study.log("audit_section"),
    resources:
        mem_mb=500,
        runtime=5,


# Of one training study.
use rule base as study_section with:
    input:
        unpack(study.inputs("study_section", ancient)),
    output:
        result=report(
            directory(study.result("study_section")),
            patterns=["tables/{name}.csv", "figures/{name}.png"],
            caption="../report/section.rst",
            category="study_section",
        ),
        record=study.record("study_section"),
    log:
        study.log("study_section"),
    resources:
        mem_mb=500,
        runtime=5,


# Join the sections into reports/<preset>, and prune the results that are no longer wanted.
use rule base as report with:
    input:
        sections=ancient(study.records(*study.plan.parts.values())),
    output:
        record=study.record("report"),
    log:
        study.log("report"),
    resources:
        mem_mb=500,
        runtime=5,
