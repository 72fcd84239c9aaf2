"""Bilateral high-pass filters (Jeong et al., WACV 2022), on the half plane that holds them all."""

import math
from functools import lru_cache
from typing import Literal

import torch
from torch import Tensor

from ringpass.spectra.chunks import cache_sized

PixelFilter = Literal["spectrum", "image", "none"]
FrequencyFilter = Literal["highpass", "lowpass", "none"]


def bihpf(
    gray: Tensor,
    sigma: float = 0.01,
    cutoff: float = 40,
    *,
    pixel_filter: PixelFilter = "spectrum",
    frequency_filter: FrequencyFilter = "highpass",
) -> Tensor:
    """The centred, filtered, signed spectrum (..., H, W) of grey images (..., H, W) in [0, 1]."""
    if gray.ndim < 2 or not gray.is_floating_point():
        raise ValueError(
            f"bihpf takes floats in [0, 1] of shape (..., H, W), not {gray.dtype} {[*gray.shape]}"
        )
    if sigma <= 0 or cutoff < 0:
        raise ValueError(f"bihpf needs sigma > 0 and cutoff >= 0, not {sigma} and {cutoff}")
    gray = gray.to(torch.promote_types(gray.dtype, torch.float32))
    if gray.numel() == 0:  # the FFT libraries refuse an empty batch
        return gray
    planes = gray.reshape(-1, *gray.shape[-2:])
    out = torch.empty_like(planes)
    for part in cache_sized(planes, planes[0].numel()):
        half = filter_half_plane(planes[part], sigma, cutoff, pixel_filter, frequency_filter)
        out[part] = centred_plane(half, gray.shape[-1])
    return out.view(gray.shape)


def filter_half_plane(
    gray: Tensor,
    sigma: float,
    cutoff: float,
    pixel_filter: PixelFilter,
    frequency_filter: FrequencyFilter,
) -> Tensor:
    """(..., H, W) to (..., H, W // 2 + 1), in the order of torch.fft.rfft2."""
    height, width = gray.shape[-2:]
    window = _window(height, width, sigma, gray.dtype, gray.device)
    if pixel_filter == "spectrum":
        # Eq. 9: convolving |Z| with the LoG is windowing its inverse transform. Both are real and
        # symmetric, so each axis takes a real transform, and half the rows are enough.
        rows = torch.fft.irfft(torch.fft.rfft(_magnitudes(gray), dim=-2), width)
        spectrum = torch.fft.irfft(torch.fft.rfft(rows * window[: height // 2 + 1]), height, -2)
    elif pixel_filter == "image":
        spectrum = _magnitudes(gray * torch.fft.fftshift(window))
    elif pixel_filter == "none":
        spectrum = _magnitudes(gray)
    else:
        raise ValueError(f"pixel_filter is spectrum, image or none, not {pixel_filter!r}")
    return spectrum * passband(height, width, cutoff, frequency_filter, gray.dtype, gray.device)


def _magnitudes(gray: Tensor) -> Tensor:
    spectrum = torch.fft.rfft2(gray)
    if spectrum.requires_grad:  # the root has no gradient at 0
        return spectrum.abs()
    squares = torch.view_as_real(spectrum).square()  # a third of the time that abs takes
    return (squares[..., 0] + squares[..., 1]).sqrt_()


def centred_plane(half: Tensor, width: int) -> Tensor:
    """The whole plane, with zero frequency at (H // 2, W // 2), from Z(-u, -v) = Z(u, v)."""
    height, middle = half.shape[-2], width // 2
    negative = mirror_half_plane(half[..., 1 : middle + 1]).flip(-1)
    return torch.cat([negative, half[..., : width - middle]], -1).roll(height // 2, -2)


def mirror_half_plane(half: Tensor) -> Tensor:
    """Z(-u, v): the magnitudes of the image's mirror image."""
    return half.flip(-2).roll(1, -2)


def window_peak(size: int, sigma: float) -> float:
    """The most that the pixel-level filter can amplify a square image's spectrum."""
    return float(_window(size, size, sigma, torch.float64, torch.device("cpu")).abs().max())


def _radius_squared(height: int, width: int) -> Tensor:
    """Wrap-around distance from (0, 0)."""
    y, x = torch.arange(height).double(), torch.arange(width).double()
    return torch.minimum(y, height - y)[:, None] ** 2 + torch.minimum(x, width - x) ** 2


@lru_cache(maxsize=16)
@torch.inference_mode(False)  # a cached tensor may later meet autograd
def _window(
    height: int, width: int, sigma: float, dtype: torch.dtype, device: torch.device
) -> Tensor:
    """Eq. 8: w(r) = -sigma r^2 exp(-(sigma r)^2 / 2) / (2 pi)."""
    r2 = _radius_squared(height, width)
    return (-sigma * r2 * torch.exp(-(sigma**2) * r2 / 2) / (2 * math.pi)).to(dtype).to(device)


@lru_cache(maxsize=16)
@torch.inference_mode(False)
def passband(
    height: int, width: int, cutoff: float, kind: str, dtype: torch.dtype, device: torch.device
) -> Tensor:
    """Eq. 10: the high-pass removes u^2 + v^2 <= cutoff^2."""
    low = _radius_squared(height, width)[:, : width // 2 + 1] <= cutoff**2
    bands = {"highpass": ~low, "lowpass": low, "none": torch.ones_like(low)}
    if kind not in bands:
        raise ValueError(f"frequency_filter is highpass, lowpass or none, not {kind!r}")
    return bands[kind].to(device, dtype)
