# snakemake --profile profiles/slurm
# Add `--default-resources slurm_account=NAME slurm_partition=NAME` where the cluster needs them.
# With INTENTLAB_GPU=1 in the environment, the jobs that a GPU helps ask for one.
executor: slurm
jobs: 100
latency-wait: 60
slurm-init-seconds-before-status-checks: 5
