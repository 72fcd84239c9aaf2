# Every detector and loss, sized for two CPU cores. See docs/results.md.
version: 1

report:
  title: Every detector and loss

datasets:
  gan-faces: {path: data/gan-faces}
  uadfv: {path: data/uadfv, val_share: 0.2}

images:
  centers: {dataset: gan-faces, size: 128, fit: center}

faces:
  crops: {dataset: uadfv, frames: 16, size: 96}

train:
  backbone: resnet18.a1_in1k
  learning_rate: 1e-3
  epochs: 6
  batch_size: 16

experiments:
  pixels: {data: centers, representation: rgb}
  wang: {data: centers, augment: {flip: 0.5, blur: 0.5, max_blur_sigma: 3, jpeg: 0.5}}
  map: {data: centers, compression_map: {}}
  frank: {data: centers, representation: dct, standardize: position}
  bihpf: {data: centers, representation: {name: bihpf, sigma: 0.02, cutoff: 20}}
  durall:
    data: centers
    representation: azimuthal
    standardize: none
    backbone: none
    loss: {name: svm, kernel: rbf, c: 6.37, gamma: 0.86}
  durall-poly: {data: centers, like: durall, loss: {name: svm, kernel: poly}}
  durall-linear: {data: centers, like: durall, loss: {name: svm, kernel: linear}}
  durall-logistic: {data: centers, like: durall, loss: logistic}
  durall-bihpf:
    data: centers
    like: durall
    representation:
      {name: azimuthal, sigma: 0.02, cutoff: 20, pixel_filter: spectrum, frequency_filter: highpass}

  crl:
    data: crops
    representation: [rgb, haar]
    loss: ring
    folds: 3
    epochs: 3
    steps_per_epoch: 32
    augment: {flip: 0.5, zoom: 1, color: 1, jpeg: 0.3}
  softmax: {data: crops, like: crl, loss: softmax}
  angular: {data: crops, like: crl, loss: {name: ring, euclidean_weight: 0}}
  euclidean: {data: crops, like: crl, loss: euclidean}
  rgb-crl: {data: crops, like: crl, representation: rgb}
  haar-crl: {data: crops, like: crl, representation: haar}
  dct-crl: {data: crops, like: crl, representation: [rgb, {name: dct, color: rgb}]}
  fft-crl: {data: crops, like: crl, representation: [rgb, {name: fft, color: rgb}]}
  rgb-softmax: {data: crops, like: rgb-crl, loss: softmax}
  haar-softmax: {data: crops, like: haar-crl, loss: softmax}
  triplet: {data: crops, like: rgb-crl, loss: triplet}
  center: {data: crops, like: rgb-crl, loss: center}
  single-center: {data: crops, like: rgb-crl, loss: single_center}

tables:
  images:
    title: Trained on StyleGAN2 faces
    intervals: true
    columns:
      StyleGAN2: {domain: stylegan2}
      pix2pix: {domain: pix2pix}
      CycleGAN: {domain: cyclegan}
    rows:
      Pixels: {of: pixels}
      Wang: {of: wang}
      Compression map, plain images: {of: map}
      Compression map, compressed images: {of: map, change: compressed}
      Frank: {of: frank}
      Durall, RBF SVM: {of: durall}
      Durall, polynomial SVM: {of: durall-poly}
      Durall, linear SVM: {of: durall-linear}
      Durall, logistic: {of: durall-logistic}
      BiHPF, then Durall's RBF SVM: {of: durall-bihpf}
      BiHPF: {of: bihpf}
  videos:
    title: UADFV, in three folds
    intervals: true
    columns:
      Videos: {}
      Frames: {level: frame}
      Codec-matched videos: {subset: codec_matched}
    rows:
      RGB, softmax: {of: rgb-softmax}
      RGB, softmax + triplet: {of: triplet}
      RGB, softmax + center: {of: center}
      RGB, softmax + single-center: {of: single-center}
      RGB, ring loss: {of: rgb-crl}
      Haar, softmax: {of: haar-softmax}
      Haar, ring loss: {of: haar-crl}
      RGB + Haar, softmax: {of: softmax}
      RGB + Haar, angular margin: {of: angular}
      RGB + Haar, softmax + Euclidean margin: {of: euclidean}
      RGB + Haar, ring loss: {of: crl}
      RGB + DCT, ring loss: {of: dct-crl}
      RGB + FFT, ring loss: {of: fft-crl}

figures:
  map:
    title: The compression map
    plots: [gains, mean_artifact, artifacts]
    panels: {StyleGAN2: map}
  embeddings:
    title: Embeddings of the first fold's test frames
    plots: [tsne, rings]
    panels: {Softmax: softmax, Euclidean: euclidean, Angular: angular, Ring loss: crl}
