# The surrogate's first labels.
use rule base as label with:
    input:
        unpack(study.inputs("label", ancient)),
    output:
        result=directory(study.result("label")),
        record=study.record("label"),
    log:
        study.log("label"),
    resources:
        mem_mb=3000,
        runtime=10,
        gpu=study.gpus,


# One PPO or DQN run, and its evaluation.
use rule base as train with:
    input:
        unpack(study.inputs("train", ancient)),
    output:
        result=directory(study.result("train")),
        record=study.record("train"),
    log:
        study.log("train"),
    resources:
        mem_mb=3000,
        runtime=45,
