# For `--software-deployment-method conda` in a checkout. Without it, jobs use the Python that runs Snakemake.
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.11
  - pip
  - pip:
      - --constraint ../../requirements.lock
      - --editable ../..
