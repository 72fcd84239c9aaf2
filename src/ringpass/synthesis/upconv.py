"""Small autoencoders that upsample as generators do, and so leave their traces (as in AutoGAN)."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ringpass.common.progress import progress
from ringpass.media.image import Pixels
from ringpass.synthesis.round_trip import centred, round_trip
from ringpass.synthesis.settings import Decoder

_WIDTH = 32
_PATCH, _BATCH = 32, 16
_STRIDE = 4  # of the bottleneck


class Autoencoder(nn.Module):
    def __init__(self, decoder: Decoder) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            nn.Conv2d(3, _WIDTH, 4, 2, 1),
            nn.LeakyReLU(0.2),
            nn.Conv2d(_WIDTH, 2 * _WIDTH, 4, 2, 1),
            nn.LeakyReLU(0.2),
            _doubling(decoder, 2 * _WIDTH, _WIDTH),
            nn.LeakyReLU(0.2),
            _doubling(decoder, _WIDTH, _WIDTH // 2),
            nn.LeakyReLU(0.2),
            nn.Conv2d(_WIDTH // 2, 3, 3, 1, 1),
        )

    def forward(self, images: Tensor) -> Tensor:
        return self.layers(images)

    def reconstruct(self, crops: Pixels) -> Pixels:
        return round_trip(self, crops, _STRIDE)


def fit_autoencoder(decoder: Decoder, crops: Pixels, steps: int, seed: int) -> Autoencoder:
    torch.manual_seed(seed)
    rng = np.random.default_rng(seed)
    model = Autoencoder(decoder)
    optimizer = torch.optim.Adam(model.parameters())
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 3e-3, steps + 1)
    for _ in progress(range(steps), f"fitting {decoder}", unit="step"):
        chosen = rng.integers(0, len(crops), _BATCH)
        corners = rng.integers(0, crops.shape[1] - _PATCH + 1, (_BATCH, 2))
        patches = [
            crops[i, top : top + _PATCH, left : left + _PATCH]
            for i, (top, left) in zip(chosen, corners, strict=True)
        ]
        images = centred(np.stack(patches))
        optimizer.zero_grad()
        functional.l1_loss(model(images), images).backward()
        optimizer.step()
        schedule.step()
    return model.eval()


def _doubling(decoder: Decoder, inputs: int, outputs: int) -> nn.Module:
    if decoder == "transposed":
        return nn.ConvTranspose2d(inputs, outputs, 4, 2, 1)
    if decoder == "shuffle":
        return nn.Sequential(nn.Conv2d(inputs, 4 * outputs, 3, 1, 1), nn.PixelShuffle(2))
    upsample = nn.Upsample(scale_factor=2, mode=decoder)
    return nn.Sequential(upsample, nn.Conv2d(inputs, outputs, 3, 1, 1))
