"""The baseline for spectra: float64 NumPy, one 256 px image at a time."""

import numpy as np
from PIL import Image

_DISTANCE = np.fft.fftfreq(256) * 256
_R2 = _DISTANCE[:, None] ** 2 + _DISTANCE**2
_WINDOW, _PASSBAND = -0.01 * _R2 * np.exp(-1e-4 * _R2 / 2) / (2 * np.pi), _R2 > 1600


def plain_bihpf(gray):
    magnitude = np.abs(np.fft.fft2(gray))
    return np.fft.fftshift(np.fft.fft2(_WINDOW * np.fft.ifft2(magnitude)).real * _PASSBAND)


def read_gray(path):
    return np.asarray(Image.open(path).convert("L").resize((256, 256))) / 255
