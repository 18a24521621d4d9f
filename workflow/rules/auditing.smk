# Random episodes, or graded segments of one length.
use rule base as collect with:
    input:
        unpack(study.inputs("collect", ancient)),
    output:
        result=directory(study.result("collect")),
        record=study.record("collect"),
    log:
        study.log("collect"),
    resources:
        mem_mb=1000,
        runtime=5,


# Render the trajectories and encode them with CLIP.
use rule base as encode with:
    input:
        unpack(study.inputs("encode", ancient)),
    output:
        result=directory(study.result("encode")),
        record=study.record("encode"),
    log:
        study.log("encode"),
    resources:
        mem_mb=3000,
        runtime=15,
        gpu=study.gpus,


# Monotonicity, controls and verdicts.
use rule base as audit with:
    input:
        unpack(study.inputs("audit", ancient)),
    output:
        result=directory(study.result("audit")),
        record=study.record("audit"),
    log:
        study.log("audit"),
    resources:
        mem_mb=3000,
        runtime=5,
