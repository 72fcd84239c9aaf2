"""How far a spectrum stands out at the frequencies where upsampling leaves its mark.

A decoder that doubles its map three times treats each pixel of an 8x8 cell a little differently, in
every cell alike. That is a peak exactly at multiples of 1/8 of the sampling rate. A scene has no
reason to prefer those to their neighbours, so the ratio hardly depends on content.
"""

import torch
from torch import Tensor
from torch.nn import functional

_CELL, _PERIODS = 8, (2, 4, 8)
_REACH = 2  # bins to each side, that count as neighbours
_LEAST_RATIO = 0.3  # added before the logarithm, since a chance dip means nothing


def lattice_peaks(planes: Tensor) -> Tensor:
    """Y, Cb and Cr (N, 3, H, H), from 0 to 255, to a logarithm for each plane and period (N, 9)."""
    detail = planes[..., 1:-1, 1:-1] - functional.avg_pool2d(planes, 3, 1)
    # Smooth regions show the pattern best, so strong edges are turned down to their level.
    energy = functional.avg_pool2d(functional.avg_pool2d(detail**2, (7, 1), 1), (1, 7), 1)
    detail = detail[..., 3:-3, 3:-3] / (energy + 1).sqrt()

    side = detail.shape[-1] // _CELL * _CELL
    steps = torch.arange(_CELL, device=planes.device)
    offsets = torch.arange(-_REACH, _REACH + 1, device=planes.device)
    bins = (steps[:, None] * (side // _CELL) + offsets) % side
    spectrum = torch.fft.fft2(detail[..., :side, :side], norm="forward")
    power = spectrum[..., bins[:, None, :, None], bins[None, :, None, :]].abs() ** 2  # 8, 8, 5, 5

    peak = power[..., _REACH, _REACH]
    # Straight edges draw lines through a spectrum, so a peak must also beat its row and column.
    areas = power.flatten(-2), power[..., _REACH, :], power[..., _REACH]
    around = torch.stack([(area.sum(-1) - peak) / (area.shape[-1] - 1) for area in areas]).amax(0)
    ratios = peak / (around + 1e-12)
    # libjpeg rounds odd and even columns of colour differently, and a photograph may be turned.
    ratios[:, 1:, [0, _CELL // 2], [_CELL // 2, 0]] = 1

    periods = _CELL // torch.gcd(torch.gcd(steps[:, None], steps), steps.new_tensor(_CELL))
    means = torch.stack([ratios[..., periods == period].mean(-1) for period in _PERIODS], -1)
    return (means + _LEAST_RATIO).log().flatten(1)
