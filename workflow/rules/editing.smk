# Algorithm 1, for a batch of pairs.
use rule base as bisect with:
    input:
        unpack(study.inputs("bisect", ancient)),
    output:
        result=directory(study.result("bisect")),
        record=study.record("bisect"),
    log:
        study.log("bisect"),
    resources:
        mem_mb=1500,
        runtime=30,
        gpu=study.agent_gpus,


# The guarded search and its ablation.
use rule base as guard with:
    input:
        unpack(study.inputs("guard", ancient)),
    output:
        result=directory(study.result("guard")),
        record=study.record("guard"),
    log:
        study.log("guard"),
    resources:
        mem_mb=2500,
        runtime=30,
        gpu=study.agent_gpus,


# Score the edits on one seed that no search saw.
use rule base as evaluate with:
    input:
        unpack(study.inputs("evaluate", ancient)),
    output:
        result=directory(study.result("evaluate")),
        record=study.record("evaluate"),
    log:
        study.log("evaluate"),
    resources:
        mem_mb=2500,
        runtime=10,
        gpu=study.agent_gpus,


# Before-and-after videos.
use rule base as film with:
    input:
        unpack(study.inputs("film", ancient)),
    output:
        result=directory(study.result("film")),
        record=study.record("film"),
    log:
        study.log("film"),
    resources:
        mem_mb=1500,
        runtime=15,


# One named edit, with its video and filmstrip.
use rule base as case with:
    input:
        unpack(study.inputs("case", ancient)),
    output:
        result=directory(study.result("case")),
        record=study.record("case"),
    log:
        study.log("case"),
    resources:
        mem_mb=3000,
        runtime=15,
        gpu=study.agent_gpus,
