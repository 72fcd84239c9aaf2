"""Passing crops through an autoencoder, so that they come back at their own size."""

from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn import functional

from ringpass.media.image import Pixels

_BORDER = 8


def centred(crops: Pixels) -> Tensor:
    """uint8 (N, H, W, 3) to (N, 3, H, W) in [-1, 1]."""
    return torch.from_numpy(crops).permute(0, 3, 1, 2) / 127.5 - 1


@torch.inference_mode()
def round_trip(network: Callable[[Tensor], Tensor], crops: Pixels, stride: int) -> Pixels:
    size = crops.shape[1]
    # Zero padding would leave a frame round every fake: a shortcut. Mirror, then cut it off.
    padding = (_BORDER, _BORDER + -(size + 2 * _BORDER) % stride) * 2
    images = network(functional.pad(centred(crops), padding, mode="reflect"))
    images = images[..., _BORDER : _BORDER + size, _BORDER : _BORDER + size]
    return ((images + 1) * 127.5).round().clamp(0, 255).byte().permute(0, 2, 3, 1).numpy()
