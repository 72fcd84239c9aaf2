"""Finding the faces in a clip's sampled frames, while searching as little of them as it can.

A known face is carried into the next frame by MTCNN's last network alone. A new face cannot appear
without changing the picture, so between full searches only what has changed is searched.
"""

import math

import cv2
import numpy as np
from numpy.typing import NDArray

from ringpass.faces.mtcnn import Boxes, Face, Pyramid, check, distinct, propose, squares
from ringpass.media.image import Pixels

Box = NDArray[np.float64]
MIN_FACE_PIXELS = 20  # the least that MTCNN finds reliably
FULL_SEARCH_EVERY = 16  # frames
_BETWEEN = 1.25  # between those, the smallest face sought is this many times larger
_SKETCH_FACE = 4  # the smallest face's side, in the small copy in which change is sought
_CHANGE = 12  # grey levels, on average over about that face


class FaceFinder:
    def __init__(self, min_face_share: float, min_confidence: float) -> None:
        self.min_face_share, self.min_confidence = min_face_share, min_confidence
        self._faces: list[Face] = []  # of the last frame
        self._searched = np.empty(0, np.uint8)  # the sketch, each part as it was last searched
        self._frames = 0

    def find(self, pixels: Pixels) -> list[Face]:
        """The faces of the next frame, largest first, with boxes that lie within it."""
        height, width = pixels.shape[:2]
        if min(height, width) < MIN_FACE_PIXELS:
            return []
        frame, whole = Pyramid(pixels), np.array([0.0, 0, width, height])
        min_face = max(MIN_FACE_PIXELS, self.min_face_share * min(height, width))
        scale = _SKETCH_FACE / min_face
        sketch = frame.view(0, 0, scale, math.ceil(width * scale), math.ceil(height * scale))

        faces = self._carry(frame)
        is_due = self._frames % FULL_SEARCH_EVERY == 0 or self._searched.shape != sketch.shape
        if is_due or len(faces) < len(self._faces):
            proposals, self._searched = propose(frame, whole, min_face, []), sketch
            faces += self._sure(check(frame, proposals))
        elif (changed := self._take_change(sketch, scale * _squares(faces))) is not None:
            region = _widened(changed / scale, min_face).clip(0, np.tile(whole[2:], 2))
            faces += self._sure(check(frame, propose(frame, region, _BETWEEN * min_face, faces)))
        self._faces, self._frames = distinct(faces), self._frames + 1
        inside = [f._replace(box=f.box.clip(0, np.tile(whole[2:], 2))) for f in self._faces]
        return sorted(inside, key=lambda face: -np.prod(face.box[2:] - face.box[:2]))

    def _sure(self, faces: list[Face]) -> list[Face]:
        return [face for face in faces if face.confidence >= self.min_confidence]

    def _carry(self, frame: Pyramid) -> list[Face]:
        """A face that has moved far is looked at twice, since the first box falls short of it."""
        settled: list[Face] = []
        moved: list[Face] = []
        for before, face in zip(self._faces, check(frame, _squares(self._faces)), strict=True):
            is_near = np.abs(face.box - before.box).max() < 0.1 * (face.box[3] - face.box[1])
            (settled if is_near else moved).append(face)
        return distinct(self._sure(settled + check(frame, _squares(self._sure(moved)))))

    def _take_change(self, sketch: Pixels, known: Boxes) -> Box | None:
        """A box about all that has changed outside the known faces. It then counts as searched."""
        for x0, y0, x1, y1 in known.round().clip(min=0).astype(int):
            self._searched[y0:y1, x0:x1] = sketch[y0:y1, x0:x1]
        change = np.maximum(_novelty(sketch, self._searched), _novelty(self._searched, sketch))
        changed = cv2.blur(change, (_SKETCH_FACE + 1,) * 2) > _CHANGE
        x, y, width, height = cv2.boundingRect(changed.view(np.uint8))
        box = np.s_[y : y + height, x : x + width]
        self._searched[box] = sketch[box]
        return np.array([x, y, x + width, y + height], float) if width else None


def _novelty(sketch: Pixels, other: Pixels) -> NDArray[np.uint8]:
    """How far each pixel lies outside the range of its neighbours in `other`, so that an edge
    which has only moved a little gives nothing."""
    near = np.ones((3, 3), np.uint8)
    above, below = cv2.dilate(other, near), cv2.erode(other, near)
    beyond = np.maximum(cv2.subtract(sketch, above), cv2.subtract(below, sketch))
    return np.asarray(cv2.cvtColor(beyond, cv2.COLOR_RGB2GRAY))


def _widened(box: Box, min_face: float) -> Box:
    """Part of a new face may be as bright as what it covers, and so lie outside the change."""
    return box + max(min_face, 0.15 * (box[2:] - box[:2]).max()) * np.array([-1, -1, 1, 1])


def _squares(faces: list[Face]) -> Boxes:
    return squares(np.array([face.box for face in faces]).reshape(-1, 4))
