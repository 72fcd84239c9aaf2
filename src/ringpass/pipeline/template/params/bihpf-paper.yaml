# Every table and figure of "BiHPF: Bilateral High-Pass Filters for Robust Deepfake Detection".
# To run for some alone, list them in report.only. See ringpass's docs/papers.md and docs/params.md.
version: 1

report:
  title: BiHPF, reproduced
  note: >-
    Lines marked "published" are the paper's, and the rest were measured here. The paper's AP comes
    from "a few thresholds" and often behaves like the AP of verdicts, so that stands beside the
    true AP as hard AP.
  only: null # or such as [table-3, figure-4b]

datasets:
  forensynths: # validation is taken from train, since the official val repeats test images
    builtin: forensynths
    layout: forensynths
    include: [train/car, train/cat, train/chair, train/horse, test/progan, test/stylegan,
              test/stylegan2, test/biggan, test/cyclegan, test/stargan]
  stylegan2: # a stand-in for the paper's StyleGAN2 training set, which is not public
    builtin: forensynths
    layout: forensynths
    include: [test/stylegan2]
    given_splits: false
  progan-faces: # yours to supply: FFHQ in real/ and ProGAN faces in fake/
    path: progan-faces
    optional: true

images:
  progan: {dataset: forensynths, size: 256, fit: resize}
  stylegan2: {dataset: stylegan2, size: 256, fit: resize}
  faces: {dataset: progan-faces, size: 256, fit: resize}

synthesis: # for the robust detector alone
  mixed:
    data: progan
    method: upconv
    decoders: [transposed, nearest, bilinear, shuffle]
    share: 0.25

train: # section 5.1. Spectra are computed on each batch, so no variant needs a cache of its own.
  backbone: resnet50.a1_in1k
  pretrained: true
  optimizer: adamw # with no weight decay, this is Adam
  learning_rate: 1e-4
  schedule: constant
  warmup_share: 0
  clip_norm: null
  epochs: 20
  steps_per_epoch: null
  batch_size: 64 # not in the paper; it is that of Wang et al.
  calibrate: false # the paper judges the plain softmax at 0.5
  seed: 0 # or such as [0, 1, 2]

experiments:
  # The detectors, on ProGAN horses
  bihpf:
    data: progan
    domains: progan/horse
    representation: {name: bihpf, sigma: 0.01, cutoff: 40}
  pixels: {data: progan, domains: progan/horse, representation: rgb}
  wang: {data: progan, like: pixels, augment: {flip: 0.5, blur: 0.5, max_blur_sigma: 3, jpeg: 0.5}}
  frank: {data: progan, domains: progan/horse, representation: dct, standardize: position}
  durall:
    data: progan
    domains: progan/horse
    representation: azimuthal
    standardize: none
    backbone: none
    loss: {name: svm, kernel: rbf, c: 6.37, gamma: 0.86}
  durall-poly: {data: progan, like: durall, loss: {name: svm, kernel: poly}}
  durall-linear: {data: progan, like: durall, loss: {name: svm, kernel: linear}}
  durall-logistic: {data: progan, like: durall, loss: logistic}

  # The compression map
  map-horse: {data: progan, like: pixels, compression_map: {temperature: 25, initial: 0.08}}
  map-cat: {data: progan, like: map-horse, domains: progan/cat}

  # Two and four classes
  wang-2: {data: progan, like: wang, domains: [progan/chair, progan/horse]}
  frank-2: {data: progan, like: frank, domains: [progan/chair, progan/horse]}
  durall-2: {data: progan, like: durall, domains: [progan/chair, progan/horse]}
  bihpf-2: {data: progan, like: bihpf, domains: [progan/chair, progan/horse]}
  wang-4:
    data: progan
    like: wang
    domains: [progan/car, progan/cat, progan/chair, progan/horse]
  frank-4:
    data: progan
    like: frank
    domains: [progan/car, progan/cat, progan/chair, progan/horse]
  durall-4:
    data: progan
    like: durall
    domains: [progan/car, progan/cat, progan/chair, progan/horse]
  bihpf-4:
    data: progan
    like: bihpf
    domains: [progan/car, progan/cat, progan/chair, progan/horse]

  # Faces
  wang-faces: {data: faces, like: wang, domains: []}
  frank-faces: {data: faces, like: frank, domains: []}
  durall-faces: {data: faces, like: durall, domains: []}
  bihpf-faces: {data: faces, like: bihpf, domains: []}

  # The ablations, on StyleGAN2 horses. L is the pixel-level filter, and F the frequency-level one.
  net-LF: {data: stylegan2, like: bihpf, domains: stylegan2/horse}
  net-L: {data: stylegan2, like: net-LF, representation: {name: bihpf, frequency_filter: none}}
  net-F: {data: stylegan2, like: net-LF, representation: {name: bihpf, pixel_filter: none}}
  net: {data: stylegan2, like: net-LF, representation: {name: fft, scale: linear}}
  net-rgb: {data: stylegan2, like: net-LF, representation: {name: fft, scale: linear, color: rgb}}
  pixels-rgb: {data: stylegan2, like: net-LF, representation: rgb}
  pixels-gray: {data: stylegan2, like: net-LF, representation: gray}

  rbf: {data: stylegan2, like: durall, domains: stylegan2/horse}
  rbf-L: {data: stylegan2, like: rbf, representation: {name: azimuthal, pixel_filter: spectrum}}
  rbf-F: {data: stylegan2, like: rbf, representation: {name: azimuthal, frequency_filter: highpass}}
  rbf-LF:
    data: stylegan2
    like: rbf
    representation: {name: azimuthal, pixel_filter: spectrum, frequency_filter: highpass}
  linear: {data: stylegan2, like: rbf, loss: {name: svm, kernel: linear}}
  linear-L: {data: stylegan2, like: rbf-L, loss: {name: svm, kernel: linear}}
  linear-F: {data: stylegan2, like: rbf-F, loss: {name: svm, kernel: linear}}
  linear-LF: {data: stylegan2, like: rbf-LF, loss: {name: svm, kernel: linear}}
  logistic: {data: stylegan2, like: rbf, loss: logistic}
  logistic-L: {data: stylegan2, like: rbf-L, loss: logistic}
  logistic-F: {data: stylegan2, like: rbf-F, loss: logistic}
  logistic-LF: {data: stylegan2, like: rbf-LF, loss: logistic}

  sigma-0_0001: {data: stylegan2, like: net-LF, representation: {name: bihpf, sigma: 0.0001}}
  sigma-0_001: {data: stylegan2, like: net-LF, representation: {name: bihpf, sigma: 0.001}}
  sigma-0_1: {data: stylegan2, like: net-LF, representation: {name: bihpf, sigma: 0.1}}
  sigma-0_5: {data: stylegan2, like: net-LF, representation: {name: bihpf, sigma: 0.5}}
  high-10: {data: stylegan2, like: net-LF, representation: {name: bihpf, cutoff: 10}}
  high-20: {data: stylegan2, like: net-LF, representation: {name: bihpf, cutoff: 20}}
  high-60: {data: stylegan2, like: net-LF, representation: {name: bihpf, cutoff: 60}}
  high-80: {data: stylegan2, like: net-LF, representation: {name: bihpf, cutoff: 80}}
  low-10:
    data: stylegan2
    like: net-LF
    representation: {name: bihpf, frequency_filter: lowpass, cutoff: 10}
  low-20:
    data: stylegan2
    like: net-LF
    representation: {name: bihpf, frequency_filter: lowpass, cutoff: 20}
  low-40:
    data: stylegan2
    like: net-LF
    representation: {name: bihpf, frequency_filter: lowpass, cutoff: 40}
  low-60:
    data: stylegan2
    like: net-LF
    representation: {name: bihpf, frequency_filter: lowpass, cutoff: 60}
  low-80:
    data: stylegan2
    like: net-LF
    representation: {name: bihpf, frequency_filter: lowpass, cutoff: 80}

  # Not in the paper
  robust: # it is fitted to a sample of the crops, so a cache of all their features would not pay
    data: mixed
    representation: [{name: features, backbone: vit_base_patch14_dinov2.lvd142m, side: 252}, peaks]
    backbone: none
    loss: {name: experts, max_crops: 14000}
    augment: {flip: 0.5, jpeg: 0.5}
    calibrate: true

tests: # the face models on other categories, and under changes of colour
  wang-cross: {experiment: wang-faces, data: progan}
  frank-cross: {experiment: frank-faces, data: progan}
  durall-cross: {experiment: durall-faces, data: progan}
  bihpf-cross: {experiment: bihpf-faces, data: progan}
  wang-color:
    experiment: wang-faces
    data: faces
    changes: [hue, brightness, saturation, gamma, contrast]
  frank-color:
    experiment: frank-faces
    data: faces
    changes: [hue, brightness, saturation, gamma, contrast]
  durall-color:
    experiment: durall-faces
    data: faces
    changes: [hue, brightness, saturation, gamma, contrast]
  bihpf-color:
    experiment: bihpf-faces
    data: faces
    changes: [hue, brightness, saturation, gamma, contrast]

figures:
  figure-1:
    title: "Fig. 1: Generated images, their artifacts, and the images without them"
    plots: [fakes, artifacts, compressed]
    panels: {Horse: map-horse, Cat: map-cat}
  figure-3:
    title: "Fig. 3: The compression maps, dark at the artifacts, and where in the image those lie"
    plots: [gains, mean_artifact]
    panels: {Cat: map-cat, Horse: map-horse}

tables:
  table-1:
    title: "Table 1: Trained on horses, with plain and with compressed test images"
    source: Jeong et al., 2022
    note: >-
      ForenSynths has no ProGAN churches, so StyleGAN2's stand in. To use your own, add
      test/progan/church to the dataset and name it here.
    metrics: accuracy
    threshold: 0.5
    columns:
      Horse: {domain: progan/horse}
      Cat: {domain: progan/cat}
      Car: {domain: progan/car}
      Church: {domain: stylegan2/church}
      All: {domain: [progan/horse, progan/car, progan/cat, stylegan2/church]}
    rows:
      Plain: {of: map-horse, published: [89.1, 86.4, 68.5, 55.3, 74.9]}
      Compressed: {of: map-horse, change: compressed, published: [96.0, 71.1, 54.4, 52.9, 68.6]}

  table-2:
    title: "Table 2: Across categories, trained on faces"
    source: Jeong et al., 2022
    note: >-
      ForenSynths has no ProGAN faces. Supply 14,300 of them and as many FFHQ photographs, of
      which 70% are trained on, in the folders fake and real of datasets.progan-faces.path.
      StyleGAN2's churches stand in for ProGAN's.
    metrics: [accuracy, ap, hard_ap]
    threshold: 0.5
    columns:
      Face: {data: faces}
      Other categories: {domain: [progan/horse, progan/car, progan/cat, stylegan2/church]}
      All: {domain: [default, progan/horse, progan/car, progan/cat, stylegan2/church]}
    rows:
      Wang: {of: [wang-faces, wang-cross], published: [[99.9, 100.0], [60.9, 73.6], [68.7, 78.9]]}
      Frank: {of: [frank-faces, frank-cross], published: [[95.2, 96.5], [69.1, 72.3], [74.3, 77.1]]}
      Durall:
        of: [durall-faces, durall-cross]
        published: [[86.2, 93.4], [62.7, 53.1], [67.4, 61.2]]
      BiHPF: {of: [bihpf-faces, bihpf-cross], published: [[97.0, 98.1], [72.7, 76.1], [77.6, 80.5]]}

  table-3:
    title: "Table 3: Across categories, trained on horses"
    source: Jeong et al., 2022
    note: >-
      ForenSynths has no ProGAN churches, so StyleGAN2's stand in. To use your own, add
      test/progan/church to the dataset and name it here. The paper's "Linear Reg." is read as
      logistic regression.
    metrics: [accuracy, ap, hard_ap]
    threshold: 0.5
    columns:
      Horse: {domain: progan/horse}
      Other categories: {domain: [progan/car, progan/cat, stylegan2/church]}
      All: {domain: [progan/horse, progan/car, progan/cat, stylegan2/church]}
    rows:
      Pixels: {of: pixels, published: [[72.4, 68.7], [61.9, 58.6], [64.5, 61.1]]}
      Wang: {of: wang, published: [[50.5, 66.6], [50.0, 58.3], [50.2, 60.4]]}
      Frank: {of: frank, published: [[93.3, 89.7], [73.5, 68.1], [78.4, 73.5]]}
      Durall, RBF SVM: {of: durall, published: [[88.3, 83.0], [62.0, 59.2], [68.5, 65.1]]}
      Durall, polynomial SVM:
        of: durall-poly
        published: [[88.8, 83.9], [62.0, 59.1], [68.7, 65.3]]
      Durall, linear SVM: {of: durall-linear, published: [[81.1, 74.1], [60.2, 57.0], [65.4, 61.3]]}
      Durall, logistic: {of: durall-logistic, published: [[79.9, 73.2], [60.5, 57.0], [65.3, 61.1]]}
      BiHPF: {of: bihpf, published: [[94.8, 93.5], [73.4, 69.0], [78.7, 75.2]]}

  table-4:
    title: "Table 4: Across colour changes, trained on faces"
    source: Jeong et al., 2022
    note: >-
      ForenSynths has no ProGAN faces. Supply 14,300 of them and as many FFHQ photographs, of
      which 70% are trained on, in the folders fake and real of datasets.progan-faces.path.
    metrics: [accuracy, ap, hard_ap]
    threshold: 0.5
    columns:
      Original: {}
      Hue: {change: hue}
      Brightness: {change: brightness}
      Saturation: {change: saturation}
      Gamma: {change: gamma}
      Contrast: {change: contrast}
      Mean: {change: [hue, brightness, saturation, gamma, contrast]}
      Min: {change: [hue, brightness, saturation, gamma, contrast], combine: min}
    rows:
      Wang:
        of: wang-color
        published: [[99.9, 100.0], [73.9, 81.3], [61.8, 74.7], [74.3, 84.4],
                    [70.2, 83.2], [66.6, 79.7], [69.4, 80.7], [61.8, 74.7]]
      Frank:
        of: frank-color
        published: [[95.2, 96.5], [85.5, 97.2], [84.2, 97.2], [91.2, 98.0],
                    [85.4, 97.4], [84.3, 96.7], [86.1, 97.3], [84.2, 96.7]]
      Durall:
        of: durall-color
        published: [[86.2, 93.4], [86.2, 81.9], [85.9, 81.9], [86.2, 81.9],
                    [85.1, 80.8], [85.2, 81.2], [85.7, 81.5], [85.1, 80.8]]
      BiHPF:
        of: bihpf-color
        published: [[97.0, 98.1], [92.0, 97.8], [92.0, 97.9], [91.9, 96.7],
                    [91.7, 96.8], [92.4, 98.1], [92.0, 97.5], [91.7, 96.7]]

  table-5:
    title: "Table 5: Across generators, trained on ProGAN"
    source: Jeong et al., 2022
    note: >-
      The classes are horse; chair and horse; and car, cat, chair and horse, as in later work on
      this protocol. An SVM is fitted to 40,000 images at most.
    metrics: [accuracy, ap, hard_ap]
    threshold: 0.5
    columns:
      ProGAN: {domain: progan}
      StyleGAN: {domain: stylegan}
      StyleGAN2: {domain: stylegan2}
      BigGAN: {domain: biggan}
      CycleGAN: {domain: cyclegan}
      StarGAN: {domain: stargan}
      Mean: {domain: [progan, stylegan, stylegan2, biggan, cyclegan, stargan]}
      Min: {domain: [progan, stylegan, stylegan2, biggan, cyclegan, stargan], combine: min}
    rows:
      Wang, 1 class:
        of: wang
        published: [[50.4, 63.8], [50.4, 79.3], [68.2, 94.7], [50.2, 61.3],
                    [50.0, 52.9], [50.0, 48.2], [53.2, 66.7], [50.0, 48.2]]
      Frank, 1 class:
        of: frank
        published: [[78.9, 77.9], [69.4, 64.8], [67.4, 64.0], [62.3, 58.6],
                    [67.4, 65.4], [60.5, 59.5], [67.7, 65.0], [60.5, 58.6]]
      Durall, 1 class:
        of: durall
        published: [[85.1, 79.5], [59.2, 55.2], [70.4, 63.8], [57.0, 53.9],
                    [66.7, 61.4], [99.8, 99.6], [73.0, 68.9], [57.0, 53.9]]
      BiHPF, 1 class:
        of: bihpf
        published: [[82.5, 81.4], [68.0, 62.8], [68.8, 63.6], [67.0, 62.5],
                    [75.5, 74.2], [90.1, 90.1], [75.3, 72.4], [67.0, 62.5]]
      Wang, 2 classes:
        of: wang-2
        published: [[64.6, 92.7], [52.8, 82.8], [75.7, 96.6], [51.6, 70.5],
                    [58.6, 81.5], [51.2, 74.3], [59.1, 83.1], [51.2, 70.5]]
      Frank, 2 classes:
        of: frank-2
        published: [[85.7, 81.3], [73.1, 68.5], [75.0, 70.9], [76.9, 70.8],
                    [86.5, 80.8], [85.0, 77.0], [80.4, 74.9], [73.1, 68.5]]
      Durall, 2 classes:
        of: durall-2
        published: [[79.0, 73.9], [63.6, 58.8], [67.3, 62.1], [69.5, 62.9],
                    [65.4, 60.8], [99.4, 99.4], [74.0, 69.7], [63.6, 58.8]]
      BiHPF, 2 classes:
        of: bihpf-2
        published: [[87.4, 87.4], [71.6, 74.1], [77.0, 81.1], [82.6, 80.6],
                    [86.0, 86.6], [93.8, 80.8], [83.1, 81.8], [71.6, 74.1]]
      Wang, 4 classes:
        of: wang-4
        published: [[91.4, 99.4], [63.8, 91.4], [76.4, 97.5], [52.9, 73.3],
                    [72.7, 88.6], [63.8, 90.8], [70.2, 90.2], [52.9, 73.3]]
      Frank, 4 classes:
        of: frank-4
        published: [[90.3, 85.2], [74.5, 72.0], [73.1, 71.4], [88.7, 86.0],
                    [75.5, 71.2], [99.5, 99.5], [83.6, 80.9], [73.1, 71.2]]
      Durall, 4 classes:
        of: durall-4
        published: [[81.1, 74.4], [54.4, 52.6], [66.8, 62.0], [60.1, 56.3],
                    [69.0, 64.0], [98.1, 98.1], [69.7, 66.6], [54.4, 52.6]]
      BiHPF, 4 classes:
        of: bihpf-4
        published: [[90.7, 86.2], [76.9, 75.1], [76.2, 74.7], [84.9, 81.7],
                    [81.9, 78.9], [94.4, 94.4], [84.2, 81.8], [76.2, 74.7]]
      ringpass's robust, 4 classes: {of: robust}

  table-6:
    title: "Table 6: With the pixel-level filter (L), the frequency-level one (F), both and neither"
    source: Jeong et al., 2022
    note: >-
      ForenSynths has no StyleGAN2 training set. Its StyleGAN2 test images stand in, split afresh,
      which leaves about 2,800 horses to train on.
    metrics: [accuracy, ap, hard_ap]
    threshold: 0.5
    columns:
      Horse: {domain: stylegan2/horse}
      Other categories: {domain: [stylegan2/car, stylegan2/cat, stylegan2/church]}
    rows:
      RBF SVM: {of: rbf, published: [[92.8, 88.4], [70.2, 66.5]]}
      Linear SVM: {of: linear, published: [[86.0, 78.9], [68.0, 63.4]]}
      Logistic: {of: logistic, published: [[83.9, 76.7], [67.7, 63.1]]}
      ResNet-50: {of: net, published: [[98.4, 97.9], [68.7, 67.7]]}
      RBF SVM, L: {of: rbf-L, published: [[91.1, 86.1], [70.4, 66.4]]}
      Linear SVM, L: {of: linear-L, published: [[84.3, 76.4], [68.2, 63.5]]}
      Logistic, L: {of: logistic-L, published: [[82.0, 74.4], [67.6, 62.9]]}
      ResNet-50, L: {of: net-L, published: [[98.9, 98.6], [73.1, 72.5]]}
      RBF SVM, F: {of: rbf-F, published: [[92.6, 88.2], [71.7, 67.6]]}
      Linear SVM, F: {of: linear-F, published: [[86.3, 79.0], [70.0, 64.9]]}
      Logistic, F: {of: logistic-F, published: [[84.7, 77.5], [71.2, 65.8]]}
      ResNet-50, F: {of: net-F, published: [[99.0, 98.2], [77.7, 75.4]]}
      RBF SVM, L and F: {of: rbf-LF, published: [[91.4, 86.3], [69.6, 64.9]]}
      Linear SVM, L and F: {of: linear-LF, published: [[84.8, 76.9], [69.1, 64.2]]}
      Logistic, L and F: {of: logistic-LF, published: [[83.3, 75.6], [70.1, 64.9]]}
      ResNet-50, L and F: {of: net-LF, published: [[98.9, 98.5], [79.8, 77.7]]}

  table-7:
    title: "Table 7: Sigma of the pixel-level filter"
    source: Jeong et al., 2022
    note: >-
      ForenSynths has no StyleGAN2 training set. Its StyleGAN2 test images stand in, split afresh,
      which leaves about 2,800 horses to train on.
    metrics: [accuracy, ap, hard_ap]
    threshold: 0.5
    x_label: sigma
    columns:
      Horse: {domain: stylegan2/horse}
      Other categories: {domain: [stylegan2/car, stylegan2/cat, stylegan2/church]}
      All: {domain: [stylegan2/horse, stylegan2/car, stylegan2/cat, stylegan2/church]}
    rows:
      "0.0001": {of: sigma-0_0001, published: [[99.0, 98.4], [79.3, 76.8], [84.2, 82.2]]}
      "0.001": {of: sigma-0_001, published: [[98.2, 97.0], [78.0, 75.7], [83.1, 81.0]]}
      "0.01": {of: net-LF, published: [[98.9, 98.5], [79.8, 77.7], [84.6, 82.9]]}
      "0.1": {of: sigma-0_1, published: [[98.8, 97.8], [76.5, 74.0], [82.1, 79.9]]}
      "0.5": {of: sigma-0_5, published: [[98.9, 98.4], [74.9, 73.7], [80.9, 79.9]]}

  table-8:
    title: "Table 8: RGB against grey"
    source: Jeong et al., 2022
    note: >-
      ForenSynths has no StyleGAN2 training set. Its StyleGAN2 test images stand in, split afresh,
      which leaves about 2,800 horses to train on.
    metrics: [accuracy, ap, hard_ap]
    threshold: 0.5
    columns:
      Horse: {domain: stylegan2/horse}
      Other categories: {domain: [stylegan2/car, stylegan2/cat, stylegan2/church]}
      All: {domain: [stylegan2/horse, stylegan2/car, stylegan2/cat, stylegan2/church]}
    rows:
      Pixels, RGB: {of: pixels-rgb, published: [[99.6, 99.5], [54.7, 54.7], [65.9, 65.9]]}
      Pixels, grey: {of: pixels-gray, published: [[99.5, 99.2], [50.4, 50.4], [62.7, 62.6]]}
      Spectrum, RGB: {of: net-rgb, published: [[99.6, 99.2], [57.7, 57.7], [68.2, 68.1]]}
      Spectrum, grey: {of: net, published: [[98.4, 97.87], [68.4, 67.7], [76.1, 75.3]]}

  figure-4a:
    title: "Fig. 4a: Cut-off of a low-pass filter"
    note: >-
      The cut-offs are ours: the paper's text gives neither them nor its results. ForenSynths has
      no StyleGAN2 training set. Its StyleGAN2 test images stand in, split afresh, which leaves
      about 2,800 horses to train on.
    metrics: [accuracy, ap]
    threshold: 0.5
    x_label: cut-off
    columns:
      Horse: {domain: stylegan2/horse}
      Other categories: {domain: [stylegan2/car, stylegan2/cat, stylegan2/church]}
      All: {domain: [stylegan2/horse, stylegan2/car, stylegan2/cat, stylegan2/church]}
    rows:
      "10": {of: low-10}
      "20": {of: low-20}
      "40": {of: low-40}
      "60": {of: low-60}
      "80": {of: low-80}

  figure-4b:
    title: "Fig. 4b: Cut-off of a high-pass filter"
    note: >-
      The cut-offs are ours: the paper's text gives neither them nor its results. ForenSynths has
      no StyleGAN2 training set. Its StyleGAN2 test images stand in, split afresh, which leaves
      about 2,800 horses to train on.
    metrics: [accuracy, ap]
    threshold: 0.5
    x_label: cut-off
    columns:
      Horse: {domain: stylegan2/horse}
      Other categories: {domain: [stylegan2/car, stylegan2/cat, stylegan2/church]}
      All: {domain: [stylegan2/horse, stylegan2/car, stylegan2/cat, stylegan2/church]}
    rows:
      "10": {of: high-10}
      "20": {of: high-20}
      "40": {of: net-LF}
      "60": {of: high-60}
      "80": {of: high-80}
