stages:
  keys:
    meta: written by `intentlab stages`
    wdir: ../..
    cmd: intentlab stages --preset paper
    always_changed: true
    outs:
      - reports/paper/keys/audits: {cache: false, persist: true}
      - reports/paper/keys/published: {cache: false, persist: true}
      - reports/paper/keys/monotonicity: {cache: false, persist: true}
      - reports/paper/keys/markov: {cache: false, persist: true}
      - reports/paper/keys/conditioned: {cache: false, persist: true}
      - reports/paper/keys/conditioned_on_found_rewards: {cache: false, persist: true}
      - reports/paper/keys/locomotion: {cache: false, persist: true}
      - reports/paper/keys/ant: {cache: false, persist: true}
      - reports/paper/keys/reached: {cache: false, persist: true}
      - reports/paper/keys/report: {cache: false, persist: true}
  audits:
    meta: written by `intentlab stages`
    wdir: ../..
    cmd: snakemake --config preset=paper part=audits
    deps:
      - reports/paper/keys/audits
    params: [audits, clip, collection, presets.paper.audits]
    outs:
      - data/paper/packs/audits: {persist: true}
  published:
    meta: written by `intentlab stages`
    wdir: ../..
    cmd: snakemake --config preset=paper part=published
    deps:
      - reports/paper/keys/published
    params: [clip, collection, studies, training, presets.paper.studies]
    outs:
      - data/paper/packs/published: {persist: true}
  monotonicity:
    meta: written by `intentlab stages`
    wdir: ../..
    cmd: snakemake --config preset=paper part=monotonicity
    deps:
      - reports/paper/keys/monotonicity
    params: [clip, collection, studies, training, presets.paper.studies]
    outs:
      - data/paper/packs/monotonicity: {persist: true}
  markov:
    meta: written by `intentlab stages`
    wdir: ../..
    cmd: snakemake --config preset=paper part=markov
    deps:
      - reports/paper/keys/markov
    params: [clip, collection, studies, training, presets.paper.studies]
    outs:
      - data/paper/packs/markov: {persist: true}
  conditioned:
    meta: written by `intentlab stages`
    wdir: ../..
    cmd: snakemake --config preset=paper part=conditioned
    deps:
      - reports/paper/keys/conditioned
    params: [clip, collection, studies, training, presets.paper.studies]
    outs:
      - data/paper/packs/conditioned: {persist: true}
  conditioned_on_found_rewards:
    meta: written by `intentlab stages`
    wdir: ../..
    cmd: snakemake --config preset=paper part=conditioned_on_found_rewards
    deps:
      - reports/paper/keys/conditioned_on_found_rewards
    params: [clip, collection, studies, training, presets.paper.studies]
    outs:
      - data/paper/packs/conditioned_on_found_rewards: {persist: true}
  locomotion:
    meta: written by `intentlab stages`
    wdir: ../..
    cmd: snakemake --config preset=paper part=locomotion
    deps:
      - reports/paper/keys/locomotion
    params: [clip, collection, studies, training, presets.paper.studies]
    outs:
      - data/paper/packs/locomotion: {persist: true}
  ant:
    meta: written by `intentlab stages`
    wdir: ../..
    cmd: snakemake --config preset=paper part=ant
    deps:
      - reports/paper/keys/ant
    params: [clip, collection, studies, training, presets.paper.studies]
    outs:
      - data/paper/packs/ant: {persist: true}
  reached:
    meta: written by `intentlab stages`
    wdir: ../..
    cmd: snakemake --config preset=paper part=reached
    deps:
      - reports/paper/keys/reached
    params: [clip, training, presets.paper.behaviours]
    outs:
      - data/paper/packs/reached: {persist: true}
  report:
    meta: written by `intentlab stages`
    wdir: ../..
    cmd: snakemake audits published monotonicity markov conditioned conditioned_on_found_rewards locomotion ant reached 
      --config preset=paper
    deps:
      - reports/paper/keys/report
      - data/paper/packs/audits
      - data/paper/packs/published
      - data/paper/packs/monotonicity
      - data/paper/packs/markov
      - data/paper/packs/conditioned
      - data/paper/packs/conditioned_on_found_rewards
      - data/paper/packs/locomotion
      - data/paper/packs/ant
      - data/paper/packs/reached
    outs:
      - data/paper/packs/report: {persist: true}
      - reports/paper/provenance.json: {cache: false, persist: true}
    metrics:
      - reports/paper/metrics.json: {cache: false, persist: true}
