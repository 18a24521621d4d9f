cores: all
scheduler: greedy
# A job leaves a record of its files' hashes, by which every run finds what a kill left unfinished.
ignore-incomplete: true
rerun-incomplete: true # for --report and --summary, which would otherwise stop at an interrupted job
# A result's path holds its key, so there is nothing else for Snakemake to compare.
rerun-triggers: [mtime]
# The workflow takes a lock of its own, which a killed run does not leave behind.
nolock: true
quiet: [host]
show-failed-logs: true
