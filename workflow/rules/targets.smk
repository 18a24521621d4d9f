# Each part is a target of its own. It ends with a report on every part that is built so far.
for part, section in study.plan.parts.items():

    rule:
        name:
            part
        input:
            study.records(section),
        log:
            f"logs/{study.preset}/{part}.log",
        localrule: True
        conda:
            "../envs/intentlab.yaml"
        params:
            command=study.command,
        shell:
            "{params.command} finished > {log} 2>&1"


rule walker:
    input:
        study.records(study.plan.extras["walker"]),


rule pose_index:
    input:
        study.records(study.plan.extras["pose_index"]),
