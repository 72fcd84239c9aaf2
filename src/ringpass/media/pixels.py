"""Changes to the pixels of one image."""

import cv2
import numpy as np
from PIL import Image

from ringpass.media.image import Pixels


def resize(pixels: Pixels, width: int, height: int) -> Pixels:
    """Bicubic, with antialiasing when it shrinks: aliasing would show in a spectrum."""
    if pixels.shape[:2] == (height, width):
        return pixels
    return np.asarray(Image.fromarray(pixels).resize((width, height), Image.Resampling.BICUBIC))


def jpeg(pixels: Pixels, quality: int) -> Pixels:
    _, encoded = cv2.imencode(".jpg", pixels[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, quality])
    return np.asarray(cv2.imdecode(encoded, cv2.IMREAD_COLOR_RGB))


def blur(pixels: Pixels, sigma: float) -> Pixels:
    return np.asarray(cv2.GaussianBlur(pixels, (0, 0), sigma))
