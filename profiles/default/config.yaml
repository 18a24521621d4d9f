cores: all
scheduler: greedy
rerun-incomplete: true
# A result's path holds its key, so there is nothing else for Snakemake to compare.
rerun-triggers: [mtime]
# The workflow takes a lock of its own, which a killed run does not leave behind.
nolock: true
show-failed-logs: true
