"""Changes to the pixels of one image."""

import cv2
import numpy as np
import torch
from torch.nn import functional

from ringpass.media.image import Pixels


def resize(pixels: Pixels, width: int, height: int) -> Pixels:
    """Bicubic, with antialiasing when it shrinks: aliasing would show in a spectrum."""
    if pixels.shape[:2] == (height, width):
        return pixels
    # Pillow's filter, to within rounding, in a quarter of the time.
    image = torch.from_numpy(np.require(pixels, requirements=["C", "W"]))[None].permute(0, 3, 1, 2)
    resized = functional.interpolate(image, (height, width), mode="bicubic", antialias=True)
    return resized[0].permute(1, 2, 0).contiguous().numpy()


def resize_and_back(pixels: Pixels, scale: float) -> Pixels:
    height, width = pixels.shape[:2]
    return resize(resize(pixels, round(scale * width), round(scale * height)), width, height)


def jpeg(pixels: Pixels, quality: int) -> Pixels:
    _, encoded = cv2.imencode(".jpg", pixels[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, quality])
    return np.asarray(cv2.imdecode(encoded, cv2.IMREAD_COLOR_RGB))


def blur(pixels: Pixels, sigma: float) -> Pixels:
    return np.asarray(cv2.GaussianBlur(pixels, (0, 0), sigma))
