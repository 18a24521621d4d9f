# Encode a varied set of the agent's inference states.
use rule base as index_poses with:
    input:
        unpack(study.inputs("index_poses", ancient)),
    output:
        result=directory(study.result("index_poses")),
        record=study.record("index_poses"),
    log:
        study.log("index_poses"),
    resources:
        mem_mb=3000,
        runtime=10,
        gpu=study.gpus,


# A posture from sentences, beside the same from its task's reward.
use rule base as steer with:
    input:
        unpack(study.inputs("steer", ancient)),
    output:
        result=directory(study.result("steer")),
        record=study.record("steer"),
    log:
        study.log("steer"),
    resources:
        mem_mb=3000,
        runtime=5,


# Audit sentences with a named task as the truth.
use rule base as audit_posture with:
    input:
        unpack(study.inputs("audit_posture", ancient)),
    output:
        result=directory(study.result("audit_posture")),
        record=study.record("audit_posture"),
    log:
        study.log("audit_posture"),
    resources:
        mem_mb=3000,
        runtime=5,
