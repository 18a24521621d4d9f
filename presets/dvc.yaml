# To version another preset, list it below and run: dvc repro presets/dvc.yaml:build@NAME
# Each has outputs of its own, so building one never removes another's.
# List only those that you build, since `dvc pull` fails on an output that was never made.
stages:
  build:
    foreach: []
    do:
      wdir: ..
      cmd: snakemake --config preset=${item}
      always_changed: true
      outs:
        - data/${item}/results: {persist: true}
        - data/${item}/records: {persist: true}
        - reports/${item}/index.html: {persist: true}
        - reports/${item}/pages: {persist: true}
