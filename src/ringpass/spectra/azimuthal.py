"""A spectrum's mean over rings (Durall et al., 2019)."""

import torch
from torch import Tensor


def azimuthal_mean(centred: Tensor) -> Tensor:
    """Centred planes (..., N, N) to (..., rings), less the innermost and the outermost ring."""
    size = centred.shape[-1]
    offsets = torch.arange(size, device=centred.device) - (size - 1) / 2
    ring = torch.hypot(offsets[:, None], offsets).long().flatten()
    counts = ring.bincount()
    sums = centred.new_zeros(*centred.shape[:-2], len(counts))
    return (sums.index_add(-1, ring, centred.flatten(-2)) / counts)[..., 1:-1]
