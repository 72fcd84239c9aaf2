# BiHPF and the robust detector, on a folder of real and generated images.
# Every setting is described in ringpass's docs/params.md.
version: 1

datasets:
  source:
    path: data # holds real/ and fake/, with or without split and domain levels

images:
  pixels: {dataset: source, size: 256, fit: resize} # or center, which keeps the native pixels

synthesis: # one fake of each real
  mixed:
    data: pixels
    method: upconv
    decoders: [transposed, nearest, bilinear, shuffle]
    share: 0.25

spectra:
  features: # of each image, and of a compressed copy of it
    data: mixed
    representation: [{name: features, backbone: vit_small_patch14_dinov2.lvd142m}, peaks]
    augment: {flip: 0.5, jpeg: 1}
  filtered:
    data: pixels # or, with no fakes in the data, mixed
    representation:
      name: bihpf
      sigma: 0.01
      cutoff: 40
      # Chosen by cross-validation. The paper as printed is spectrum, linear, gray.
      pixel_filter: image
      scale: log
      color: ycbcr

train: # what every experiment has unless it says otherwise
  backbone: resnet18.a1_in1k # the paper's is resnet50.a1_in1k
  epochs: 8
  batch_size: 16

experiments:
  bihpf:
    data: filtered
    learning_rate: 1e-3
  robust: {data: features, backbone: none, loss: experts, folds: 1} # upconv allows no more
