"""One level of the Haar transform."""

import torch
from torch import Tensor
from torch.nn import functional


def haar(images: Tensor) -> Tensor:
    """(N, C, H, W) to (N, 4 C, ceil(H / 2), ceil(W / 2)).

    Each colour gives PyWavelets' approximation and its horizontal, vertical and diagonal detail.
    """
    height, width = images.shape[-2:]
    images = functional.pad(images, (0, width % 2, 0, height % 2), mode="replicate")
    top, bottom = images[..., ::2, :], images[..., 1::2, :]
    low, high = top + bottom, top - bottom
    bands = [rows[..., ::2] + sign * rows[..., 1::2] for sign in (1, -1) for rows in (low, high)]
    return torch.stack(bands, 2).flatten(1, 2) / 2
