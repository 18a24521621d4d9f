# DVC versions each part of the default preset, and Snakemake decides what to compute.
# `intentlab stages` writes these stages from the rules, and every build keeps them current. It leaves yours alone.
stages:
  keys:
    meta: written by `intentlab stages`
    cmd: intentlab stages
    always_changed: true
    outs:
      - reports/default/keys/agent: {cache: false, persist: true}
      - reports/default/keys/editing: {cache: false, persist: true}
      - reports/default/keys/cases: {cache: false, persist: true}
      - reports/default/keys/words: {cache: false, persist: true}
      - reports/default/keys/audits: {cache: false, persist: true}
      - reports/default/keys/published: {cache: false, persist: true}
      - reports/default/keys/fixed_horizon: {cache: false, persist: true}
      - reports/default/keys/report: {cache: false, persist: true}
  agent:
    meta: written by `intentlab stages`
    cmd: snakemake --config part=agent
    deps:
      - reports/default/keys/agent
    params: [agent, embedding, observer, words.clip, words.descriptions, words.poses]
    outs:
      - data/default/packs/agent: {persist: true}
  editing:
    meta: written by `intentlab stages`
    cmd: snakemake --config part=editing
    deps:
      - reports/default/keys/editing
      - data/default/packs/agent
    params: [agent, bisection, embedding, evaluation, guarded, observer, pairs, video]
    outs:
      - data/default/packs/editing: {persist: true}
  cases:
    meta: written by `intentlab stages`
    cmd: snakemake --config part=cases
    deps:
      - reports/default/keys/cases
      - data/default/packs/agent
    params: [agent, bisection, cases, embedding, evaluation, guarded, observer, video, words.clip, words.descriptions, 
          words.poses]
    outs:
      - data/default/packs/cases: {persist: true}
  words:
    meta: written by `intentlab stages`
    cmd: snakemake --config part=words
    deps:
      - reports/default/keys/words
      - data/default/packs/agent
    params: [agent, collection.episodes, collection.seed, collection.segments, embedding, evaluation, words]
    outs:
      - data/default/packs/words: {persist: true}
  audits:
    meta: written by `intentlab stages`
    cmd: snakemake --config part=audits
    deps:
      - reports/default/keys/audits
    params: [audits, clip, collection]
    outs:
      - data/default/packs/audits: {persist: true}
  published:
    meta: written by `intentlab stages`
    cmd: snakemake --config part=published
    deps:
      - reports/default/keys/published
    params: [clip, studies, training]
    outs:
      - data/default/packs/published: {persist: true}
  fixed_horizon:
    meta: written by `intentlab stages`
    cmd: snakemake --config part=fixed_horizon
    deps:
      - reports/default/keys/fixed_horizon
    params: [clip, studies, training]
    outs:
      - data/default/packs/fixed_horizon: {persist: true}
  report:
    meta: written by `intentlab stages`
    cmd: snakemake
    deps:
      - reports/default/keys/report
      - data/default/packs/editing
      - data/default/packs/cases
      - data/default/packs/words
      - data/default/packs/audits
      - data/default/packs/published
      - data/default/packs/fixed_horizon
    outs:
      - data/default/packs/report: {persist: true}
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
