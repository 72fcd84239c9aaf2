# The demo: both detectors, each beside a variant, on fakes made from a few real pictures.
# Every setting is described in ringpass's docs/params.md.
version: 1

datasets:
  photos: {builtin: demo-photos, val_share: 0.15, test_share: 0.25}
  people: {builtin: demo-faces, val_share: 0.2, test_share: 0.3}

images:
  tiles: {dataset: photos, size: 128, fit: tiles} # no resizing, which would weaken the traces

faces:
  faces: {dataset: people, size: 96, frames: 4, keep: all}

synthesis:
  upconv: # pixel-shuffle fakes appear only in the test split
    data: tiles
    method: upconv
    decoders: [transposed, nearest, bilinear]
    held_out: [shuffle]
  blends: {data: faces, method: self_blend, copies: 16}

spectra: # the paper's filters, scaled from 256 to 128 pixels
  filtered:
    data: upconv
    representation: {name: bihpf, sigma: 0.02, cutoff: 20}

train: # what every experiment has unless it says otherwise
  backbone: resnet18.a1_in1k
  epochs: 4
  steps_per_epoch: 35
  batch_size: 16

experiments:
  bihpf:
    data: filtered
    learning_rate: 1e-3
  pixels: # the same network on RGB, without the filters
    data: upconv
    representation: rgb
    learning_rate: 1e-3
  crl:
    data: blends
    representation: [rgb, haar]
    loss: {name: ring, beta: 0.5, margin: 10}
    learning_rate: 1e-3
    augment: {flip: 0.5, zoom: 1, color: 1}
  softmax: # the same two branches, without the ring loss
    data: blends
    representation: [rgb, haar]
    loss: softmax
    learning_rate: 1e-3
    augment: {flip: 0.5, zoom: 1, color: 1}

report:
  title: ringpass demo
  note: >-
    These figures show the machinery, not detection in the wild. The fakes were made here, from 21
    photographs and about a dozen faces, and the test sets are tiny.
