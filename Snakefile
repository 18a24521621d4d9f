from snakemake.utils import min_version

from intentlab.workflow.stages import keep_stages_current
from intentlab.workflow.study import Study, ancient_copy

min_version("9.27")
study = Study(workflow, config)


report: "workflow/report/workflow.rst"


# An output's path holds its key, so file times mean nothing, and a `dvc pull` reruns nothing.
inputflags:
    ancient_copy,


onstart:
    study.start()


onsuccess:
    study.finish()
    keep_stages_current(study)


rule all:
    input:
        study.whole_report,


include: "workflow/rules/common.smk"
include: "workflow/rules/agent.smk"
include: "workflow/rules/editing.smk"
include: "workflow/rules/words.smk"
include: "workflow/rules/auditing.smk"
include: "workflow/rules/training.smk"
include: "workflow/rules/report.smk"
include: "workflow/rules/targets.smk"


# Rules of your own. `intentlab upgrade` leaves them alone.
for own in sorted(Path("workflow/own").glob("*.smk")):

    include: str(own)
