"""Cutting a batch into parts that stay in a CPU's cache from one operation to the next."""

import torch
from torch import Tensor

_PIXELS_PER_THREAD = 4 * 256**2


def cache_sized(batch: Tensor, pixels_each: int) -> list[slice]:
    if batch.device.type != "cpu" or batch.requires_grad:
        return [slice(None)]
    step = max(1, _PIXELS_PER_THREAD * torch.get_num_threads() // pixels_each)
    return [slice(start, start + step) for start in range(0, len(batch), step)]
