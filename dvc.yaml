# The graph, for DVC and Snakemake alike. What to run is in params.yaml.
vars:
  # params.yaml may leave these out
  - {images: {}, faces: {}, synthesis: {}, spectra: {}, ensembles: {}, tests: {}}

stages:
  # Checks params.yaml, then writes a digest of each stage's settings, code and source files.
  plan:
    cmd: ringpass plan
    always_changed: true
    outs: [results/plan]

  download:
    foreach: ${datasets}
    do:
      cmd: ringpass stage download@${key}
      params: ["datasets.${key}"]
      deps: ["results/plan/download@${key}"]
      outs:
        - results/sources/${key}: {persist: true}

  index:
    foreach: ${datasets}
    do:
      cmd: ringpass stage index@${key}
      params: ["datasets.${key}"]
      deps: ["results/plan/index@${key}", "results/sources/${key}"]
      outs:
        - results/manifests/${key}: {persist: true}

  audit:
    foreach: ${datasets}
    do:
      cmd: ringpass stage audit@${key}
      deps: ["results/plan/audit@${key}", "results/manifests/${key}"]
      outs:
        - results/audits/${key}: {persist: true}

  images:
    foreach: ${images}
    do:
      cmd: ringpass stage images@${key}
      params: ["images.${key}"]
      deps: ["results/plan/images@${key}", "results/manifests/${item.dataset}"]
      outs:
        - results/caches/${key}: {persist: true}

  faces:
    foreach: ${faces}
    do:
      cmd: ringpass stage faces@${key}
      params: ["faces.${key}"]
      deps: ["results/plan/faces@${key}", "results/manifests/${item.dataset}"]
      outs:
        - results/caches/${key}: {persist: true}

  synthesize:
    foreach: ${synthesis}
    do:
      cmd: ringpass stage synthesize@${key}
      params: ["synthesis.${key}"]
      deps: ["results/plan/synthesize@${key}", "results/caches/${item.data}"]
      outs:
        - results/caches/${key}: {persist: true}

  spectra:
    foreach: ${spectra}
    do:
      cmd: ringpass stage spectra@${key}
      params: ["spectra.${key}"]
      deps: ["results/plan/spectra@${key}", "results/caches/${item.data}"]
      outs:
        - results/caches/${key}: {persist: true}

  train:
    foreach: ${experiments}
    do:
      cmd: ringpass stage train@${key}
      params: [train, "experiments.${key}"]
      deps: ["results/plan/train@${key}", "results/caches/${item.data}"]
      outs:
        - results/models/${key}: {persist: true}

  evaluate:
    foreach: ${experiments}
    do:
      cmd: ringpass stage evaluate@${key}
      deps:
        - results/plan/evaluate@${key}
        - results/models/${key}
        - results/caches/${item.data}
        - results/audits
      outs:
        - results/evaluations/${key}: {persist: true}

  ensemble:
    foreach: ${ensembles}
    do:
      cmd: ringpass stage ensemble@${key}
      params: ["ensembles.${key}"]
      deps:
        - results/plan/ensemble@${key}
        - results/models/${item.of[0]}
        - results/models/${item.of[1]}
        - results/caches/${item.data}
      outs:
        - results/models/${key}: {persist: true}

  judge: # evaluate, for an ensemble
    foreach: ${ensembles}
    do:
      cmd: ringpass stage judge@${key}
      deps:
        - results/plan/judge@${key}
        - results/models/${key}
        - results/caches/${item.data}
        - results/audits
      outs:
        - results/evaluations/${key}: {persist: true}

  test:
    foreach: ${tests}
    do:
      cmd: ringpass stage test@${key}
      params: ["tests.${key}"]
      deps:
        - results/plan/test@${key}
        - results/models/${item.experiment}
        - results/caches/${item.data}
        - results/audits
      outs:
        - results/evaluations/${key}: {persist: true}

  report:
    cmd: ringpass stage report
    deps: [results/plan/report, results/audits, results/evaluations]
    outs:
      - results/report: {persist: true}

metrics:
  - results/report/summary.json

plots:
  - results/report/plots
