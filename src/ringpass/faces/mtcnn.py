"""MTCNN's cascade, as two steps: proposing squares, and checking each for a face.

The library's own cascade cannot start from a known square, and runs each scale apart.
"""

import math
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from ringpass.faces.networks import run_network
from ringpass.media.image import Pixels

Boxes = NDArray[np.float64]  # (N, 4): x0, y0, x1, y1 in source pixels
_CELL, _STRIDE = 12, 2  # of the first network
_REACH = 1.2  # it also finds faces this many times smaller than its cell
_THRESHOLDS = (0.7, 0.7)  # of the first two
_PYRAMID_STEP = 0.709


class Face(NamedTuple):
    box: NDArray[np.float64]  # x0, y0, x1, y1 in source pixels
    confidence: float
    landmarks: NDArray[np.float64]  # (5, 2): eyes, nose, corners of the mouth


class Pyramid:
    """A frame and its halves, made as needed: shrinking by less than two needs no filter."""

    def __init__(self, pixels: Pixels) -> None:
        self.height, self.width = pixels.shape[:2]
        self._halves = [pixels]

    def view(self, left: float, top: float, scale: float, width: int, height: int) -> Pixels:
        """What lies right of and below a corner, magnified by `scale`."""
        level = max(0, min(int(-math.log2(scale)), int(math.log2(min(self.height, self.width)))))
        while len(self._halves) <= level:
            rows, columns = (side // 2 for side in self._halves[-1].shape[:2])
            even = self._halves[-1][: 2 * rows, : 2 * columns]
            self._halves.append(
                np.asarray(cv2.resize(even, (columns, rows), None, 0, 0, cv2.INTER_AREA))
            )
        step = 1 / (scale * 2**level)
        x, y = (start / 2**level + (step - 1) / 2 for start in (left, top))
        source, flags = (
            np.array([[step, 0, x], [0, step, y]]),
            cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        )
        return np.asarray(
            cv2.warpAffine(
                self._halves[level], source, (width, height), None, flags, cv2.BORDER_REPLICATE
            )
        )


def propose(
    frame: Pyramid, region: NDArray[np.float64], min_face: float, known: list[Face]
) -> Boxes:
    """Squares in a region that the first two networks take for faces, other than known ones."""
    left, top, right, bottom = region.tolist()
    size, tiles = _mosaic(bottom - top, right - left, min_face)
    mosaic = np.full((*size, 3), 128, np.uint8)
    for scale, x, y, width, height in tiles.tolist():
        x, y, width, height = int(x), int(y), int(width), int(height)
        mosaic[y : y + height, x : x + width] = frame.view(left, top, scale, width, height)
    (outputs,) = run_network("pnet", mosaic[None])

    rows, columns = np.nonzero(outputs[0] >= _THRESHOLDS[0])
    corners = _STRIDE * np.stack([columns, rows], 1)[:, None] - tiles[:, 1:3]  # (cells, tiles, 2)
    cell, tile = np.nonzero(((corners >= 0) & (corners + _CELL <= tiles[:, 3:])).all(2))
    rows, columns, corners = rows[cell], columns[cell], corners[cell, tile]
    cells = np.hstack([corners, corners + _CELL]) / tiles[tile, :1] + [left, top, left, top]
    boxes = _shifted(cells, outputs[1:, rows, columns].T)
    boxes = boxes[_strongest(boxes, outputs[0, rows, columns], 0.6)]
    for face in known:
        boxes = boxes[_overlaps(boxes, face.box) <= 0.7]
    boxes = squares(boxes)
    if not len(boxes):
        return boxes
    outputs = run_network("rnet", _patches(frame, boxes, 24))
    kept = _strongest(boxes, outputs[:, 0], 0.7, _THRESHOLDS[1])
    return squares(_shifted(boxes, outputs[:, 1:])[kept])


def check(frame: Pyramid, boxes: Boxes) -> list[Face]:
    """What the last network makes of each square."""
    if not len(boxes):
        return []
    outputs = run_network("onet", _patches(frame, boxes, 48))
    chances, shifts, points = outputs[:, 0], outputs[:, 1:5], outputs[:, 5:]
    sides = boxes[:, 2:] - boxes[:, :2]
    landmarks = boxes[:, None, :2] + sides[:, None] * points.reshape(-1, 2, 5).transpose(0, 2, 1)
    return list(map(Face, _shifted(boxes, shifts), chances.tolist(), landmarks))


def distinct(faces: list[Face]) -> list[Face]:
    """Of faces that mostly lie within one another, the surest."""
    kept: list[Face] = []
    for face in sorted(faces, key=lambda face: -face.confidence):
        if all(_overlaps(other.box, face.box) <= 0.7 for other in kept):
            kept.append(face)
    return kept


def _overlaps(boxes: Boxes, box: NDArray[np.float64]) -> NDArray[np.float64]:
    """For each, the share of the smaller of the two that lies in the other."""
    shared = np.minimum(boxes[..., 2:], box[2:]) - np.maximum(boxes[..., :2], box[:2])
    smaller = np.minimum((boxes[..., 2:] - boxes[..., :2]).prod(-1), (box[2:] - box[:2]).prod())
    return shared.clip(min=0).prod(-1) / np.maximum(smaller, 1e-9)


def squares(boxes: Boxes) -> Boxes:
    centres, half = (boxes[:, :2] + boxes[:, 2:]) / 2, (boxes[:, 2:] - boxes[:, :2]).max(1) / 2
    half = half.clip(min=1)[:, None]
    return np.hstack([centres - half, centres + half])


def _shifted(boxes: Boxes, shifts: NDArray[Any]) -> Boxes:
    return boxes + shifts * np.tile(boxes[:, 2:] - boxes[:, :2], 2)


def _strongest(boxes: Boxes, scores: NDArray[Any], most_iou: float, least: float = 0) -> list[int]:
    corner_and_size = np.hstack([boxes[:, :2], boxes[:, 2:] - boxes[:, :2]])
    return list(cv2.dnn.NMSBoxes(corner_and_size.tolist(), scores.tolist(), least, most_iou))


def _patches(frame: Pyramid, boxes: Boxes, size: int) -> Pixels:
    return np.stack([frame.view(x0, y0, size / (x1 - x0), size, size) for x0, y0, x1, _ in boxes])


def _mosaic(height: float, width: float, min_face: float) -> tuple[list[int], NDArray[np.float64]]:
    """One picture's size, and rows of (scale, x, y, width, height) that lay all scales out in it:
    one pass of the first network is much quicker than one for each."""
    tiles: list[tuple[float, int, int, int, int]] = []
    scale = _CELL / (_REACH * min_face)
    x = y = right = bottom = 0
    while not tiles or scale * min(height, width) >= _CELL:
        # Even, so that the next tile starts on a cell.
        columns, rows = (2 * math.ceil(side * scale / 2) for side in (width, height))
        if tiles and y + rows > 1.25 * tiles[0][4]:
            x, y = right, 0
        tiles.append((scale, x, y, columns, rows))
        y += rows
        right, bottom, scale = max(right, x + columns), max(bottom, y), scale * _PYRAMID_STEP
    # Few sizes, since each new one makes torch build its kernels again.
    return [16 * math.ceil(side / 16) for side in (bottom, right)], np.array(tiles)
