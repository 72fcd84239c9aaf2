"""MTCNN, on a copy of the frame no larger than the smallest wanted face needs."""

from functools import cache
from typing import Any, NamedTuple

import cv2
import numpy as np
import torch
from facenet_pytorch.models.mtcnn import ONet, PNet, RNet
from facenet_pytorch.models.utils.detect_face import detect_face
from numpy.typing import NDArray

from ringpass.media.image import Pixels

MIN_FACE_PIXELS = 20  # the least that MTCNN finds reliably
_SEARCH_FACE_PIXELS = 24  # the second network's input: a smaller copy would starve it
_THRESHOLDS = (0.6, 0.7, 0.7)
_PYRAMID_STEP = 0.709


class Face(NamedTuple):
    box: NDArray[np.float64]  # x0, y0, x1, y1 in source pixels, within the frame
    confidence: float
    landmarks: NDArray[np.float64]  # (5, 2): eyes, nose, corners of the mouth


def detect_faces(pixels: Pixels, min_face_share: float, min_confidence: float) -> list[Face]:
    """The faces of one frame, largest first."""
    height, width = pixels.shape[:2]
    if min(height, width) < MIN_FACE_PIXELS:
        return []
    min_face = max(MIN_FACE_PIXELS, min_face_share * min(height, width))
    shrink = min(1.0, _SEARCH_FACE_PIXELS / min_face)
    size = (round(width * shrink), round(height * shrink))
    small = cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)
    # Frame by frame: the library fails on a batch in which only some frames have a face.
    with torch.inference_mode():
        found, points = detect_face(
            small, min_face * shrink, *_networks(), _THRESHOLDS, _PYRAMID_STEP, "cpu"
        )
    scale = np.array([width / size[0], height / size[1]])
    faces = [
        Face(
            (row[:4].reshape(2, 2) * scale).clip(0, [width, height]).ravel(), row[4], marks * scale
        )
        for row, marks in zip(found[0].astype(float), points[0].astype(float), strict=True)
        if row[4] >= min_confidence
    ]
    return sorted(faces, key=lambda face: -np.prod(face.box[2:] - face.box[:2]))


@cache
def _networks() -> tuple[Any, Any, Any]:
    return PNet().eval(), RNet().eval(), ONet().eval()
