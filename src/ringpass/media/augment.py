"""Random changes to a training crop's pixels. They come before any spectrum."""

import numpy as np

from ringpass.media.image import Pixels
from ringpass.media.pixels import blur, jpeg, resize, resize_and_back
from ringpass.media.settings import AugmentSettings


def augment(pixels: Pixels, chances: AugmentSettings, rng: np.random.Generator) -> Pixels:
    size = len(pixels)
    if rng.random() < chances.flip:
        pixels = pixels[:, ::-1]
    if rng.random() < chances.zoom:
        side = round(size * rng.uniform(0.8, 1))
        top, left = rng.integers(0, size - side + 1, 2)
        pixels = resize(pixels[top : top + side, left : left + side], size, size)
    if rng.random() < chances.color:
        gain = rng.uniform(0.7, 1.3) * rng.uniform(0.9, 1.1, 3)
        pixels = (
            ((pixels - 128.0) * gain + 128 + rng.uniform(-30, 30)).clip(0, 255).astype(np.uint8)
        )
    if rng.random() < chances.resize:
        pixels = resize_and_back(pixels, rng.uniform(0.4, 1))
    if rng.random() < chances.blur:
        most = chances.max_blur_sigma
        pixels = blur(
            pixels, most * (1 - rng.random()) if most else rng.uniform(0.001, 0.01) * size
        )
    if rng.random() < chances.jpeg:
        pixels = jpeg(pixels, int(rng.integers(30, 101)))
    return pixels
