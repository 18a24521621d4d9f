from snakemake.utils import min_version

from intentlab.workflow.build import Build
from intentlab.workflow.study import Study, ancient_copy

min_version("9.27")
study = Study(workflow, config)
build = Build(study)


report: "workflow/report/workflow.rst"


# An output's path holds its key, so file times mean nothing, and a `dvc pull` reruns nothing.
inputflags:
    ancient_copy,


onstart:
    build.start()


onsuccess:
    build.finish()


rule all:
    input:
        build.whole_report,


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


build.complete_rules(environment=str(Path(workflow.basedir, "workflow/envs/intentlab.yaml")))
