# Laid over the videos profile: the robust detector without each of its parts, and its rivals.
train: {folds: 3}
spectra:
  output: {data: large, representation: {name: features, pooling: output}}
experiments:
  probe: {data: output, backbone: none, loss: {name: logistic, c: 0.01}}
  no-made-fakes: {data: features, like: robust, domains: default}
  max: {data: features, like: robust, loss: experts}
  reals-alone: {data: features, like: robust, domains: self_blend}
evaluation: {robustness: null}
tables:
  ablation:
    title: UADFV, three folds by pair
    intervals: true
    columns:
      Videos: {}
      Codec-matched pairs: {subset: codec_matched}
      Re-encoded: {change: matched}
      Frames: {level: frame}
    rows:
      robust: {of: robust}
      Ring loss: {of: crl}
      Probe on the last layer: {of: probe}
      Without made fakes: {of: no-made-fakes}
      The more suspicious expert, not the mean: {of: max}
      Trained on the real clips alone: {of: reals-alone}
