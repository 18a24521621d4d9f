"""What the Snakefile, DVC and the commands on a study need. The DAG itself is in the rules."""
