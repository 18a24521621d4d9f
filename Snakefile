from snakemake.utils import min_version

from intentlab.pipeline.snakefile import Study

min_version("9.27")
study = Study(workflow, config)


report: "workflow/report/workflow.rst"


wildcard_constraints:
    key="[0-9a-f]{16}",


# Not ancient(): behind a job that is redone after a kill, Snakemake would never look at the missing inputs.
rule all:
    default_target: True
    input:
        study.records(study.plan.full_report),


include: "workflow/rules/common.smk"
include: "workflow/rules/agent.smk"
include: "workflow/rules/editing.smk"
include: "workflow/rules/words.smk"
include: "workflow/rules/auditing.smk"
include: "workflow/rules/training.smk"
include: "workflow/rules/report.smk"
include: "workflow/rules/targets.smk"
