# The concentric ring loss and the robust detector, on a folder of real and face-swapped videos.
# Every setting is described in ringpass's docs/params.md.
version: 1

datasets:
  source:
    path: data # holds real/ and fake/, with or without split and domain levels
    val_share: 0.2 # of the groups, where the folders give no splits
    test_share: 0.2

faces:
  crops: {dataset: source, frames: 32, size: 128, margin: 1.3} # the paper's size is 299
  large: {dataset: source, frames: 8, size: 224, margin: 1.3}

synthesis:
  mixed: {data: large, method: self_blend, copies: 3}

spectra:
  features: # of every layer of DINOv2
    data: mixed
    representation: {name: features, backbone: vit_small_patch14_dinov2.lvd142m, pooling: middle}

train: # what every experiment has unless it says otherwise
  backbone: resnet18.a1_in1k # the paper's is legacy_xception
  epochs: 6
  batch_size: 16
  folds: 1 # 3 or more cross-validates by group, in place of the one split

experiments:
  crl:
    data: crops # or, with no fakes in the data, mixed
    representation: [rgb, haar]
    loss: {name: ring, beta: 0.5, margin: 10}
    learning_rate: 1e-3
    augment: {flip: 0.5, zoom: 1, color: 1, jpeg: 0.3}
  robust: {data: features, backbone: none, loss: {name: experts, combine: mean}}
