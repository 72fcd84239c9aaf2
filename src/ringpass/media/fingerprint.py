"""What a picture or clip looks like, in a form that re-encoding and resizing hardly change."""

from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from ringpass.media.frames import read_frames
from ringpass.media.image import Pixels

_SIDE, _KEPT = 16, 12  # of the thumbnail, and of its DCT
LENGTH = _KEPT**2
# Unweighted, the lowest frequencies would make all pictures of a sky over a field alike.
_WEIGHTS = np.hypot(*np.indices((_KEPT, _KEPT)))
_BLANK = 60  # about one grey level of detail


def fingerprint(path: Path) -> bytes | None:
    """A direction, as LENGTH signed bytes; or None for a blank. A clip's is that of its first,
    middle and last frames together, so that a shared title alone makes no two alike."""
    total = sum((_direction(pixels) for _, pixels in read_frames(path, 3)[0]), np.zeros(LENGTH))
    if not total.any():
        return None
    return bytes((127 * total / np.abs(total).max()).round().astype(np.int8))


def _direction(pixels: Pixels) -> NDArray[np.float64]:
    gray = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    small = cv2.resize(gray, (4 * _SIDE,) * 2, interpolation=cv2.INTER_AREA).astype(np.float32)
    thumbnail = cv2.resize(small, (_SIDE,) * 2, interpolation=cv2.INTER_AREA)
    detail = (cv2.dct(thumbnail)[:_KEPT, :_KEPT] * _WEIGHTS).ravel()
    norm = np.linalg.norm(detail)
    return np.asarray(detail / norm if norm > _BLANK else 0 * detail, np.float64)
