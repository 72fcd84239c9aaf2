"""Showing high dynamic range (ITU-R BT.2100) as 8-bit sRGB."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

PQ, HLG = 16, 18  # their numbers among the transfer curves of ITU-T H.273
_WHITE_NITS = 203
_KNEE = 0.5  # of white; skin lies below it, and keeps its contrast
_STEPS_TO_WHITE = 8192
_BT2020_TO_SRGB = np.array(
    [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]], np.float32
)


def tone_map(signal: NDArray[np.uint16], transfer: int, is_bt2020: bool) -> NDArray[np.uint8]:
    """One fixed curve, so that a face looks the same whatever else is in the frame."""
    light, pixels = _light(transfer), np.empty(signal.shape, np.uint8)
    for top in range(0, len(signal), 32):  # bands stay in the processor's cache
        band = light.take(signal[top : top + 32])
        if is_bt2020:
            band = (band.reshape(-1, 3) @ _BT2020_TO_SRGB.T).reshape(band.shape)
        pixels[top : top + 32] = _srgb().take(band.astype(np.intp), mode="clip")
    return pixels


@cache
def _light(transfer: int) -> NDArray[np.float32]:
    signal = np.linspace(0, 1, 1 << 16)
    if transfer == PQ:
        root = signal ** (1 / 78.84375)
        ratio = np.maximum(root - 0.8359375, 0) / (18.8515625 - 18.6875 * root)
        nits = 10_000 * ratio ** (16384 / 2610)
    else:
        bright = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
        nits = 1000 * np.where(signal <= 0.5, signal**2 / 3, bright) ** 1.2
    return (nits / _WHITE_NITS * _STEPS_TO_WHITE).astype(np.float32)


@cache
def _srgb() -> NDArray[np.uint8]:
    light = np.arange(1 << 16) / _STEPS_TO_WHITE
    excess = np.maximum(light - _KNEE, 0)
    shown = light - excess + excess / (1 + excess / (1 - _KNEE))
    encoded = np.where(shown <= 0.0031308, 12.92 * shown, 1.055 * shown ** (1 / 2.4) - 0.055)
    return (255 * encoded).round().astype(np.uint8)
