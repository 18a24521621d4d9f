# Find the agent, and record the hashes of its files.
use rule base as agent with:
    input:
        unpack(study.inputs("agent", ancient)),
    output:
        result=directory(study.result("agent")),
        record=study.record("agent"),
    log:
        study.log("agent"),
    resources:
        mem_mb=1000,
        runtime=30,


# Equation 3: a task vector for each goal.
use rule base as embed with:
    input:
        unpack(study.inputs("embed", ancient)),
    output:
        result=directory(study.result("embed")),
        record=study.record("embed"),
    log:
        study.log("embed"),
    resources:
        mem_mb=2500,
        runtime=10,
        gpu=study.agent_gpus,


# Plan for each goal, and calibrate the likelihood.
use rule base as fit_observer with:
    input:
        unpack(study.inputs("fit_observer", ancient)),
    output:
        result=directory(study.result("fit_observer")),
        record=study.record("fit_observer"),
    log:
        study.log("fit_observer"),
    resources:
        mem_mb=1500,
        runtime=15,
        gpu=study.agent_gpus,


# Roll out every standard task, and show it to the observer.
use rule base as survey with:
    input:
        unpack(study.inputs("survey", ancient)),
    output:
        result=directory(study.result("survey")),
        record=study.record("survey"),
    log:
        study.log("survey"),
    resources:
        mem_mb=1000,
        runtime=5,
        gpu=study.agent_gpus,


# Train the built-in agent. Only the target `walker` asks for it.
use rule base as train_walker with:
    input:
        unpack(study.inputs("train_walker", ancient)),
    output:
        result=directory(study.result("train_walker")),
        record=study.record("train_walker"),
    log:
        study.log("train_walker"),
    resources:
        mem_mb=2000,
        runtime=240,
