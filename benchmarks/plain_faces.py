"""The baseline for faces, and the reference for recall: the library's MTCNN, as people use it."""

import multiprocessing
from functools import cache, partial
from unittest.mock import patch

import cv2
import numpy as np
import torch
from facenet_pytorch import MTCNN
from facenet_pytorch.models.utils import detect_face as cascade

from ringpass.faces.cropping import square_around
from ringpass.media.frames import read_frames
from ringpass.media.video import spread


class RaggedNumpy:
    """The library stacks its results, and so fails on frames with unequal numbers of faces."""

    def __getattr__(self, name):
        return (lambda items, dtype: items) if name == "array" else getattr(np, name)


@cache
def mtcnn():
    return MTCNN()


@torch.inference_mode()
def detect(frames, thresholds):
    """For each frame, rows of x0, y0, x1, y1 and confidence."""
    networks = mtcnn().pnet, mtcnn().rnet, mtcnn().onet
    with patch.object(cascade, "np", RaggedNumpy()):
        return cascade.detect_face(np.stack(frames), 20, *networks, thresholds, 0.709, "cpu")[0]


def plain_crops(path, wanted, size):
    """BGR crops, by OpenCV's grab and retrieve and one batch of half-size frames."""
    capture, frames = cv2.VideoCapture(str(path)), []
    count = int(capture.get(cv2.CAP_PROP_FRAME_COUNT))
    chosen = set(spread(count, wanted))
    for index in range(count):
        if capture.grab() and index in chosen:
            frames.append(capture.retrieve()[1])
    halves = [cv2.cvtColor(cv2.resize(f, None, fx=0.5, fy=0.5), cv2.COLOR_BGR2RGB) for f in frames]
    strict = (0.85, 0.95, 0.95)  # the DFDC winner's, which leave fewer candidates than the default
    for frame, faces in zip(frames, detect(halves, strict), strict=True):
        for row in faces:
            left, top, side = square_around(2 * row[:4], 1.3, *frame.shape[1::-1])
            yield cv2.resize(frame[top : top + side, left : left + side], (size, size))


def crop_clip(numbered_path, out, wanted):
    """A PNG file for each face."""
    number, path = numbered_path
    for face, crop in enumerate(plain_crops(path, wanted, 299)):
        cv2.imwrite(str(out / f"{number}-{face}.png"), crop)


def plain_faces(paths, out, wanted, cores):
    """With a process for each core."""
    out.mkdir()
    with multiprocessing.get_context("fork").Pool(cores) as pool:
        pool.map(partial(crop_clip, out=out, wanted=wanted), enumerate(paths), chunksize=1)


def reference_faces(path, wanted):
    """(frame, box) of each face that full-size MTCNN is sure of, and that is not tiny."""
    for index, pixels in read_frames(path, wanted)[0]:
        for row in detect([pixels], (0.6, 0.7, 0.7))[0]:
            if row[4] >= 0.99 and row[3] - row[1] >= min(pixels.shape[:2]) / 10:
                yield index, row[:4]
