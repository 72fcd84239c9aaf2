"""From a file to its face crops. Nothing here knows a file's label."""

from collections import defaultdict
from itertools import groupby
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ringpass.datasets.crops import Crops, Row, crop_file
from ringpass.faces.detection import FaceFinder
from ringpass.faces.settings import FaceSettings
from ringpass.faces.tracking import Tracker
from ringpass.media.frames import Frames
from ringpass.media.image import Pixels
from ringpass.media.pixels import resize

BOX = ("x0", "y0", "x1", "y1")


def crop_faces(path: Path, settings: FaceSettings) -> Crops:
    return crop_file(path, settings, lambda frames: _crop_frames(frames, settings))


def square_around(
    box: NDArray[np.float64], margin: float, width: int, height: int
) -> tuple[int, int, int]:
    """(left, top, side). At a border it shifts or shrinks: padding would be a false edge."""
    side = min(max(1, round(margin * max(box[2:] - box[:2]))), width, height)
    left, top = ((box[:2] + box[2:] - side) / 2).round().clip(0, [width - side, height - side])
    return int(left), int(top), side


def _crop_frames(frames: Frames, settings: FaceSettings) -> list[tuple[Pixels, Row]]:
    finder = FaceFinder(settings.min_face_share, settings.min_confidence)
    tracker, crops = Tracker(), []
    for frame, pixels in frames:
        faces = finder.find(pixels)
        for face, track in zip(faces, tracker.link([face.box for face in faces]), strict=True):
            left, top, side = square_around(face.box, settings.margin, *pixels.shape[1::-1])
            square = pixels[top : top + side, left : left + side].copy()
            row = {
                "frame": frame,
                "track": track,
                "main": False,
                **dict(zip(BOX, face.box.round(2).tolist(), strict=True)),
                "confidence": round(face.confidence, 4),
                # x, y of each point, as shares of the crop's side
                "landmarks": ((face.landmarks - [left, top]) / side).round(4).ravel().tolist(),
            }
            crops.append((resize(square, settings.size, settings.size), row))
    rows = [row for _, row in crops]
    for row in rows if settings.keep == "all" else _main_faces(rows):
        row["main"] = True
    return crops


def _main_faces(rows: list[Row]) -> list[Row]:
    """Of each frame, the face whose track is largest for longest: a false find in one frame may be
    larger than the true face."""
    presence: dict[int, float] = defaultdict(float)
    for row in rows:
        presence[row["track"]] += row["y1"] - row["y0"]
    frames = groupby(rows, lambda row: row["frame"])
    return [max(faces, key=lambda row: presence[row["track"]]) for _, faces in frames]
