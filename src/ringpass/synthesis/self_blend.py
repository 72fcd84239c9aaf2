"""A face blended with a slightly altered copy of itself (after Shiohara and Yamasaki, CVPR 2022).

The original masks by 81 landmarks. MTCNN has five, from which we draw a rough outline.
"""

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from ringpass.media.image import Pixels

Floats = NDArray[np.float32]


def self_blend(crop: Pixels, landmarks: ArrayLike, rng: np.random.Generator) -> Pixels:
    """`landmarks` are the eyes, nose and corners of the mouth, as shares of the crop's side."""
    size = len(crop)
    original = crop.astype(np.float32)
    altered = _alter(original, rng)
    # Half the time the surroundings are altered, so that a fake's face is not always the blurrier.
    face, surroundings = (altered, original) if rng.random() < 0.5 else (original, altered)

    scale, shift = rng.uniform(0.95, 1 / 0.95), rng.uniform(-1, 1, 2) * [0.03, 0.015]
    move = np.column_stack([scale * np.eye(2), size * ((1 - scale) / 2 + shift)])
    face = np.asarray(cv2.warpAffine(face, move, (size, size), borderMode=cv2.BORDER_REFLECT))
    points = np.reshape(np.asarray(landmarks), (5, 2)) * size @ move[:, :2].T + move[:, 2]
    mask = _mask(points, size, rng)[..., None] * rng.choice([0.25, 0.5, 0.75, 1, 1, 1])
    return (mask * face + (1 - mask) * surroundings).round().clip(0, 255).astype(np.uint8)


def _alter(image: Floats, rng: np.random.Generator) -> Floats:
    """A small change of colour, then a loss or a gain of sharpness."""
    size = len(image)
    tint = rng.uniform(-20, 20, 3) * (rng.random() < 0.3)
    toned = image * rng.uniform(0.9, 1.1) + rng.uniform(-25, 25) + tint
    image = toned.clip(0, 255).astype(np.float32)
    if rng.random() < 0.5:
        side = size // int(rng.choice([2, 4]))
        small = cv2.resize(image, (side, side), interpolation=cv2.INTER_NEAREST_EXACT)
        return np.asarray(cv2.resize(small, (size, size)), np.float32)
    detail = image - cv2.blur(image, (3, 3))
    return (image + 9 * rng.uniform(0.2, 0.5) * detail).clip(0, 255).astype(np.float32)


def _mask(points: NDArray[np.float64], size: int, rng: np.random.Generator) -> Floats:
    """A soft, uneven oval from the brow to the chin, with a peak of 1."""
    eyes, mouth = points[:2].mean(0), points[3:].mean(0)
    down = mouth - eyes
    across = np.array([down[1], -down[0]])
    angles = np.linspace(0, 2 * np.pi, 12, endpoint=False)[:, None]
    reach = rng.uniform(0.85, 1.1, (12, 1))
    outline = (
        eyes + 0.45 * down + reach * (1.1 * np.sin(angles) * down + 0.85 * np.cos(angles) * across)
    )
    hard = np.zeros((size, size), np.float32)
    cv2.fillConvexPoly(hard, cv2.convexHull(outline.round().astype(np.int32)), 1.0)
    soft = cv2.GaussianBlur(hard, (0, 0), size * rng.uniform(0.01, 0.04))
    return np.asarray(soft / max(soft.max(), 1e-6), np.float32)
