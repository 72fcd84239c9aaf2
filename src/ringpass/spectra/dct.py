"""The two-dimensional discrete cosine transform."""

import math

import torch
from torch import Tensor


def dct2(images: Tensor) -> Tensor:
    """The orthonormal DCT-II of square images (..., N, N)."""
    size = images.shape[-1]
    index = torch.arange(size, device=images.device)
    # The phase is reduced in whole numbers, which keeps the cosines exact in float32.
    phase = (index[:, None] * (2 * index + 1) % (4 * size)).to(images.dtype)
    basis = torch.cos(phase * math.pi / (2 * size)) * math.sqrt(2 / size)
    basis[0] /= math.sqrt(2)
    return basis @ images @ basis.T
