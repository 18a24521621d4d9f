# DVC versions the default preset, and Snakemake decides what to compute. Other presets are in presets/dvc.yaml.
stages:
  keys:
    desc: Hash the parameters, code, weights and library versions that each result depends on.
    cmd: python -m intentlab.pipeline default keys
    always_changed: true
    outs:
      - reports/default/keys.json: {cache: false, persist: true}
  build:
    cmd: snakemake
    deps:
      - reports/default/keys.json
    params:
      - params.yaml:
    outs:
      - data/default/results: {persist: true}
      - data/default/records: {persist: true}
      - reports/default/index.html: {persist: true}
      - reports/default/pages: {persist: true}
      - reports/default/tables: {cache: false, persist: true}
      - reports/default/figures: {cache: false, persist: true}
      - reports/default/provenance.json: {cache: false, persist: true}
      - reports/default/edits_published.csv: {cache: false, persist: true}
      - reports/default/edits_bisection.csv: {cache: false, persist: true}
      - reports/default/edits_guarded.csv: {cache: false, persist: true}
    metrics:
      - reports/default/metrics.json: {cache: false, persist: true}

plots:
  - Unwanted return:
      template: scatter
      x: base_unwanted_mean
      y:
        reports/default/edits_bisection.csv: edited_unwanted_mean
        reports/default/edits_guarded.csv: edited_unwanted_mean
  - Wanted return:
      template: scatter
      x: base_wanted_mean
      y:
        reports/default/edits_bisection.csv: edited_wanted_mean
        reports/default/edits_guarded.csv: edited_wanted_mean
