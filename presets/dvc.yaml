# Each preset has outputs of its own, so building one never removes another's: dvc repro presets/dvc.yaml:build@smoke
stages:
  build:
    foreach: [smoke, paper]
    do:
      wdir: ..
      cmd: snakemake --config preset=${item}
      always_changed: true
      outs:
        - data/${item}/results: {persist: true}
        - data/${item}/records: {persist: true}
        - reports/${item}/index.html: {persist: true}
        - reports/${item}/pages: {persist: true}
