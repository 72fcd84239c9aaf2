# Laid over the images profile: the robust detector without each of its parts, and its rivals.
spectra:
  output: {data: pixels, representation: {name: features, pooling: output}}
experiments:
  probe: {data: output, backbone: none, loss: {name: logistic, c: 0.01}}
  no-made-fakes: {data: features, like: robust, domains: stylegan2}
  only-made-fakes: {data: features, like: robust, domains: [transposed, nearest, bilinear, shuffle]}
  one-classifier: {data: features, like: robust, loss: {name: logistic, c: 0.01}}
  spectral:
    data: mixed
    domains: [transposed, nearest, bilinear, shuffle]
    representation: bihpf
    epochs: 1
    steps_per_epoch: 60
    learning_rate: 1e-3
ensembles:
  with-spectral: {of: [robust, spectral], data: mixed, combine: max}
evaluation: {robustness: null}
tables:
  ablation:
    title: Trained on StyleGAN2 faces
    intervals: true
    columns:
      StyleGAN2: {domain: stylegan2}
      pix2pix: {domain: pix2pix}
      CycleGAN: {domain: cyclegan}
      Mean: {domain: [stylegan2, pix2pix, cyclegan]}
      Mean, JPEG 75: {domain: [stylegan2, pix2pix, cyclegan], change: matched}
    rows:
      robust: {of: robust}
      BiHPF: {of: bihpf}
      Probe on the last layer: {of: probe}
      Without made fakes: {of: no-made-fakes}
      With made fakes alone: {of: only-made-fakes}
      One classifier for both kinds: {of: one-classifier}
      BiHPF on made fakes: {of: spectral}
      robust with that BiHPF: {of: with-spectral}
