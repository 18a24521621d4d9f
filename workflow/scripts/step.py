"""Every rule's script. It calls the rule's function with the job's files, parameters and wildcards, and records it."""

from intentlab.workflow.job import main

main(snakemake)  # noqa: F821
