# Every keyed rule is this one with its own files. The job's parameters are in its key: see `intentlab why`.
rule base:
    log:
        f"logs/{study.preset}/base.log",
    conda:
        "../envs/intentlab.yaml"
    threads: 1
    params:
        command=study.command,
        forced=study.forced,
    shell:
        "{params.command} {rule}/{wildcards.key} --forced {params.forced:q} > {log} 2>&1"
