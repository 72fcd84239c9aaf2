# Laid over the images profile: the robust detector without each of its parts, and its rivals.
datasets:
  photos: {builtin: demo-photos}
images:
  tiles: {dataset: photos, size: 256, fit: tiles, max_tiles: 2}
synthesis: # generators that no model here has seen, on other content: recipes are chosen by these
  unseen: {data: tiles, method: [upconv, latent], decoders: [transposed], fit_steps: 1200, seed: 1}
spectra:
  semantic: {data: mixed, representation: features, augment: {flip: 0.5, jpeg: 1}}
  periodic: {data: mixed, representation: peaks, augment: {flip: 0.5, jpeg: 1}}
  unchanged: {data: mixed, representation: [features, peaks]}
  output: {data: pixels, representation: {name: features, pooling: output}}
  paired: {data: mixed, representation: [features, bihpf]}
experiments:
  no-peaks: {data: semantic, like: robust}
  only-peaks: {data: periodic, like: robust}
  no-copies: {data: unchanged, like: robust}
  no-made-fakes: {data: features, like: robust, domains: stylegan2}
  only-made-fakes: {data: features, like: robust, domains: [transposed, nearest, bilinear, shuffle]}
  one-classifier: {data: features, like: robust, loss: {name: logistic, c: 0.01}}
  probe: {data: output, backbone: none, loss: {name: logistic, c: 0.01}}
  norms:
    data: mixed
    backbone: vit_small_patch14_dinov2.lvd142m
    tune: norms
    augment: {flip: 0.5, jpeg: 0.5}
    epochs: 1
    steps_per_epoch: 60
    learning_rate: 3e-3
  fusion:
    data: paired
    backbone: [none, resnet18.a1_in1k]
    loss: ring
    epochs: 1
    steps_per_epoch: 80
    learning_rate: 1e-3
ensembles:
  with-bihpf: {of: [robust, bihpf], data: pixels}
tests:
  robust-unseen: {experiment: robust, data: unseen, splits: [train, val, test]}
  bihpf-unseen: {experiment: bihpf, data: unseen, splits: [train, val, test]}
  probe-unseen: {experiment: probe, data: unseen, splits: [train, val, test]}
  no-peaks-unseen: {experiment: no-peaks, data: unseen, splits: [train, val, test]}
  only-peaks-unseen: {experiment: only-peaks, data: unseen, splits: [train, val, test]}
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
      Without the peaks: {of: no-peaks}
      The peaks alone: {of: only-peaks}
      Without JPEG copies: {of: no-copies}
      Without made fakes: {of: no-made-fakes}
      With made fakes alone: {of: only-made-fakes}
      One classifier for all: {of: one-classifier}
      In an ensemble with BiHPF: {of: with-bihpf}
      LayerNorms tuned: {of: norms}
      Fused with BiHPF, ring loss: {of: fusion}
  unseen:
    title: Other photographs, through other decoders
    intervals: true
    columns:
      Transposed convolutions: {domain: transposed}
      Stable Diffusion's autoencoder: {domain: latent}
    rows:
      robust: {of: robust-unseen}
      BiHPF: {of: bihpf-unseen}
      Probe on the last layer: {of: probe-unseen}
      Without the peaks: {of: no-peaks-unseen}
      The peaks alone: {of: only-peaks-unseen}
