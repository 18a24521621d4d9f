"""What the Snakefile and DVC stages of a study from intentlab 0.1 import. It tells their user how to upgrade."""

import os
import sys

print(
    "error: this study's rules are from an older intentlab. Run `intentlab upgrade` here.", file=sys.stderr, flush=True
)
os._exit(2)  # Snakemake would wrap an exception in a traceback
