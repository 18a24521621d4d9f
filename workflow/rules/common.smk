# Every keyed rule is this one with its own files. The job's parameters are in its key: see `intentlab why`.
rule base:
    output:
        record=study.record("base"),
    log:
        study.log("base"),
    conda:
        "../envs/intentlab.yaml"
    threads: 1
    params:
        command=study.command,
        job=study.job,
        forced=study.forced,
    shell:
        "{params.command} {params.job} --forced {params.forced:q} > {log} 2>&1"
