"""Linking the faces of sampled frames into tracks."""

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

# Sampled frames may be seconds apart, so boxes of one face need not overlap.
_MAX_COST = 1.5


class Tracker:
    """A face joins the track last seen nearest to it, in position and size, or starts a new one."""

    def __init__(self) -> None:
        self._last_boxes: dict[int, NDArray[np.float64]] = {}

    def link(self, boxes: list[NDArray[np.float64]]) -> list[int]:
        """The track number of each box in the next frame."""
        cost = np.array([[_cost(box, last) for last in self._last_boxes.values()] for box in boxes])
        matches = {}
        if cost.size:
            pairs = zip(*linear_sum_assignment(cost.clip(max=_MAX_COST)), strict=True)
            matches = {face: int(track) for face, track in pairs if cost[face, track] < _MAX_COST}
        tracks = []
        for face, box in enumerate(boxes):
            tracks.append(matches.get(face, len(self._last_boxes)))
            self._last_boxes[tracks[-1]] = box
        return tracks


def _cost(a: NDArray[np.float64], b: NDArray[np.float64]) -> float:
    """Distance between centres in face sizes, plus the number of doublings in size."""
    size_a, size_b = max(a[2:] - a[:2]), max(b[2:] - b[:2])
    distance = np.linalg.norm(a[:2] + a[2:] - b[:2] - b[2:]) / (size_a + size_b)
    return float(distance + abs(np.log2(size_a / size_b)))
