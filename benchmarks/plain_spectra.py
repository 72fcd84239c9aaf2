"""The baseline for spectra: float64 NumPy, one image at a time."""

from functools import cache

import numpy as np
from PIL import Image


@cache
def filters(size):
    """The paper's, scaled from 256 px."""
    distance, sigma = np.fft.fftfreq(size) * size, 2.56 / size
    r2 = distance[:, None] ** 2 + distance**2
    return -sigma * r2 * np.exp(-(sigma**2) * r2 / 2) / (2 * np.pi), r2 > (40 * size / 256) ** 2


def plain_bihpf(gray):
    magnitude, (window, passband) = np.abs(np.fft.fft2(gray)), filters(len(gray))
    return np.fft.fftshift(np.fft.fft2(window * np.fft.ifft2(magnitude)).real * passband)


def read_gray(path, size=256):
    return np.asarray(Image.open(path).convert("L").resize((size, size))) / 255
