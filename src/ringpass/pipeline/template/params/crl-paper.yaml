# Every table and figure of "Concentric Ring Loss for Face Forgery Detection".
# To run for some alone, list them in report.only. See ringpass's docs/papers.md and docs/params.md.
version: 1

report:
  title: The concentric ring loss, reproduced
  note: >-
    Lines marked "published" are the paper's, and the rest were measured here. A detector
    without a line of ours is one that the paper quotes and ringpass does not implement.
  only: null # or such as [table-4, figure-5a]

datasets: # the paper's four methods; FaceShifter came later
  ffpp-c23:
    path: data # the folder that holds original_sequences and manipulated_sequences
    layout: faceforensics
    include: ["*/c23"]
    exclude: ["*/FaceShifter"]
  ffpp-c40:
    path: data
    layout: faceforensics
    include: ["*/c40"]
    exclude: ["*/FaceShifter"]
    optional: true
  celeb-df: # the paper's counts are those of v1
    path: celeb-df
    layout: celeb-df
    splits: [test]
    optional: true

faces: # the paper gives the frames for Celeb-DF alone, and no margin
  c23: {dataset: ffpp-c23, size: 299, frames: 32, margin: 1.3}
  c40: {dataset: ffpp-c40, size: 299, frames: 32, margin: 1.3}
  celeb: {dataset: celeb-df, size: 299, frames: 30, margin: 1.3}

synthesis: # for the robust detector alone
  mixed: {data: c23, method: self_blend}

train: # section 4.1
  backbone: legacy_xception
  pretrained: true
  optimizer: sgd
  learning_rate: 1e-2
  schedule: step # halved at step 40,000
  warmup_share: 0
  clip_norm: 5 # not in the paper; without it the Euclidean term swamps the other
  epochs: 12
  steps_per_epoch: 5000 # 60,000 in all
  batch_size: 32
  calibrate: false # the paper judges the plain softmax at 0.5
  seed: 0 # or such as [0, 1, 2]

experiments:
  crl: {data: c23, representation: [rgb, haar], loss: {name: ring, beta: 0.5, margin: 10}}
  xception: {data: c23, representation: rgb, loss: softmax}

  # Heavy compression, and the other metric losses
  crl-c40: {data: c40, like: crl}
  xception-c40: {data: c40, like: xception}
  triplet-c40: {data: c40, like: xception, loss: triplet}
  center-c40: {data: c40, like: xception, loss: center}
  single-center-c40: {data: c40, like: xception, loss: single_center}

  # Parts of the loss
  softmax: {data: c23, like: crl, loss: softmax}
  angular: {data: c23, like: crl, loss: {name: ring, beta: 0.5, euclidean_weight: 0}}
  euclidean: {data: c23, like: crl, loss: {name: euclidean, margin: 10}}

  # Branches
  haar-softmax: {data: c23, like: xception, representation: haar}
  rgb-crl: {data: c23, like: crl, representation: rgb}
  haar-crl: {data: c23, like: crl, representation: haar}
  dct: {data: c23, like: crl, representation: [rgb, {name: dct, color: rgb}]}
  fft: {data: c23, like: crl, representation: [rgb, {name: fft, color: rgb}]}

  # Margins
  beta-0_1: {data: c23, like: crl, loss: {name: ring, beta: 0.1, margin: 10}}
  beta-0_3: {data: c23, like: crl, loss: {name: ring, beta: 0.3, margin: 10}}
  beta-0_7: {data: c23, like: crl, loss: {name: ring, beta: 0.7, margin: 10}}
  beta-0_9: {data: c23, like: crl, loss: {name: ring, beta: 0.9, margin: 10}}
  margin-2: {data: c23, like: crl, loss: {name: ring, beta: 0.5, margin: 2}}
  margin-5: {data: c23, like: crl, loss: {name: ring, beta: 0.5, margin: 5}}
  margin-15: {data: c23, like: crl, loss: {name: ring, beta: 0.5, margin: 15}}
  margin-20: {data: c23, like: crl, loss: {name: ring, beta: 0.5, margin: 20}}

  # Not in the paper
  robust: # it is fitted to a sample of the crops, so a cache of all their features would not pay
    data: mixed
    representation:
      {name: features, backbone: vit_base_patch14_dinov2.lvd142m, side: 294, pooling: middle}
    backbone: none
    loss: {name: experts, combine: mean}
    calibrate: true

tests:
  crl-celeb: {experiment: crl, data: celeb}
  xception-celeb: {experiment: xception, data: celeb}
  robust-c23: {experiment: robust, data: c23}
  robust-celeb: {experiment: robust, data: celeb}

figures:
  figure-4:
    title: "Fig. 4: Embeddings of test frames under each loss"
    note: The dashed circles are the radii r1 and r1 + M.
    plots: [tsne, rings]
    panels: {Softmax: softmax, Euclidean: euclidean, Angular: angular, Ring loss: crl}

tables:
  table-1:
    title: "Table 1: FaceForensics++"
    source: Concentric Ring Loss for Face Forgery Detection
    metrics: [accuracy, auc]
    threshold: 0.5
    columns:
      c23, frames: {data: c23, level: frame}
      c23, videos: {data: c23}
      c40, frames: {data: c40, level: frame}
      c40, videos: {data: c40}
    rows:
      Bayar and Stamm: {published: [[82.97, null], null, [66.84, null], null]}
      MesoNet: {published: [[83.10, null], null, [70.47, null], null]}
      Xception of Rössler et al.:
        published: [[92.39, 94.86], [95.73, 96.30], [80.32, 81.76], [86.86, 89.30]]
      Face X-ray: {published: [[null, 87.35], null, [null, 61.60], null]}
      F3-Net: {published: [null, [97.52, 98.10], null, [90.43, 93.30]]}
      SPSL: {published: [[91.50, 95.32], null, [81.57, 82.82], null]}
      Multi-attention: {published: [null, [96.37, 98.97], null, [86.95, 87.26]]}
      FDFL: {published: [null, [96.69, 99.30], null, [89.00, 92.40]]}
      Xception:
        of: [xception, xception-c40]
        published: [[90.45, 95.01], [94.76, 96.04], [73.11, 81.09], [80.95, 88.49]]
      Ring loss:
        of: [crl, crl-c40]
        published: [[94.04, 98.23], [97.57, 99.53], [82.31, 84.10], [90.55, 94.36]]

  table-2:
    title: "Table 2: From FaceForensics++ c23 to Celeb-DF"
    source: Concentric Ring Loss for Face Forgery Detection
    note: >-
      The paper does not say whether its Celeb-DF figure is of videos or of frames; it stands
      under videos, like its FF++ figure. Its Xception line is quoted from other work.
    metrics: auc
    columns:
      FF++, videos: {data: c23}
      Celeb-DF, videos: {data: celeb}
      Celeb-DF, frames: {data: celeb, level: frame}
    rows:
      Two-stream: {published: [70.10, 53.80, null]}
      Meso: {published: [84.70, 54.80, null]}
      DSP-FWA: {published: [93.00, 64.60, null]}
      Multi-task: {published: [76.30, 54.30, null]}
      Capsule: {published: [96.60, 57.50, null]}
      Two Branch: {published: [93.18, 73.41, null]}
      Face X-ray: {published: [98.52, 74.76, null]}
      F3-Net: {published: [98.10, 65.17, null]}
      SRM-CBAM: {published: [null, 79.40, null]}
      SPSL: {published: [96.91, 76.88, null]}
      SLADD: {published: [98.40, 79.70, null]}
      Xception: {of: [xception, xception-celeb], published: [99.70, 65.30, null]}
      Ring loss: {of: [crl, crl-celeb], published: [99.53, 83.57, null]}
      ringpass's robust: {of: [robust-c23, robust-celeb]}

  table-3:
    title: "Table 3: Metric losses on c40"
    source: Concentric Ring Loss for Face Forgery Detection
    note: >-
      The paper quotes all lines but the last from FDFL. The weights and margins of those losses
      are ours.
    metrics: auc
    columns:
      Videos: {}
    rows:
      Xception, softmax: {of: xception-c40, published: [86.00]}
      Xception, softmax + triplet: {of: triplet-c40, published: [86.30]}
      Xception, softmax + center: {of: center-c40, published: [86.80]}
      Xception, softmax + single-center: {of: single-center-c40, published: [91.60]}
      FDFL, softmax + single-center: {published: [92.40]}
      Ring loss: {of: crl-c40, published: [94.36]}

  table-4:
    title: "Table 4: Parts of the loss, on c23"
    source: Concentric Ring Loss for Face Forgery Detection
    note: >-
      The paper's softmax line repeats its one-branch Xception, so the two-branch one is added.
    metrics: [accuracy, auc]
    threshold: 0.5
    columns:
      Frames: {level: frame}
    rows:
      Softmax, RGB alone: {of: xception, published: [[90.45, 95.01]]}
      Softmax: {of: softmax}
      Angular margin: {of: angular, published: [[92.32, 97.85]]}
      Softmax + Euclidean margin: {of: euclidean, published: [[91.06, 95.63]]}
      Ring loss: {of: crl, published: [[94.04, 98.23]]}

  table-5:
    title: "Table 5: Each branch with and without the loss, on c23"
    source: Concentric Ring Loss for Face Forgery Detection
    metrics: [accuracy, auc]
    threshold: 0.5
    columns:
      Videos: {}
    rows:
      RGB, softmax: {of: xception, published: [[94.76, 96.04]]}
      Haar, softmax: {of: haar-softmax, published: [[94.90, 96.86]]}
      Both, softmax: {of: softmax, published: [[95.84, 97.51]]}
      RGB, ring loss: {of: rgb-crl, published: [[96.42, 99.27]]}
      Haar, ring loss: {of: haar-crl, published: [[96.90, 99.01]]}
      Both, ring loss: {of: crl, published: [[97.57, 99.53]]}

  figure-5a:
    title: "Fig. 5a: The angular margin, at M = 10"
    source: Concentric Ring Loss for Face Forgery Detection
    note: >-
      The values swept are ours: the paper's text gives only its best point.
    metrics: [accuracy, auc]
    threshold: 0.5
    x_label: beta
    columns:
      Videos: {}
    rows:
      "0.1": {of: beta-0_1}
      "0.3": {of: beta-0_3}
      "0.5": {of: crl, published: [[97.57, 99.53]]}
      "0.7": {of: beta-0_7}
      "0.9": {of: beta-0_9}

  figure-5b:
    title: "Fig. 5b: The Euclidean margin, at beta = 0.5"
    source: Concentric Ring Loss for Face Forgery Detection
    note: >-
      The values swept are ours: the paper's text gives only its best point.
    metrics: [accuracy, auc]
    threshold: 0.5
    x_label: M
    columns:
      Videos: {}
    rows:
      "2": {of: margin-2}
      "5": {of: margin-5}
      "10": {of: crl, published: [[97.57, 99.53]]}
      "15": {of: margin-15}
      "20": {of: margin-20}

  transforms:
    title: "Other transforms in place of Haar, on c23"
    source: Concentric Ring Loss for Face Forgery Detection
    note: >-
      The paper leaves its DCT and FFT results to a supplement.
    metrics: [accuracy, auc]
    threshold: 0.5
    columns:
      Videos: {}
    rows:
      Haar: {of: crl, published: [[97.57, 99.53]]}
      DCT: {of: dct}
      FFT: {of: fft}
