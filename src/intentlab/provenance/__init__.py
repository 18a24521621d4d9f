"""Keys, records, and the wrapper that makes a job leave both. Nothing here knows of Snakemake."""
