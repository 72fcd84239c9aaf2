"""Giving every file one size and compression history, so that neither tells its class."""

from itertools import tee

from ringpass.datasets.crop_settings import MatchSettings
from ringpass.media.frames import Frames
from ringpass.media.h264 import h264
from ringpass.media.image import Pixels
from ringpass.media.pixels import jpeg, resize

_JPEG_GRID = 16


def match_picture(pixels: Pixels, match: MatchSettings, square: bool) -> Pixels:
    """The first pass lies on the grid of any earlier one: it hardly changes a picture that had
    one as harsh, and gives one to the rest. The second hides how much each was resized."""
    pixels = jpeg(pixels, match.jpeg)
    return jpeg(_resized(pixels, match.side, square), match.jpeg) if match.side else pixels


def match_clip(frames: Frames, match: MatchSettings, square: bool) -> Frames:
    numbered, pictured = tee(frames)
    resized = (_resized(p, match.side, square) if match.side else p for _, p in pictured)
    return zip((index for index, _ in numbered), h264(resized, match.crf), strict=True)


def _resized(pixels: Pixels, side: int, square: bool) -> Pixels:
    short = min(pixels.shape[:2])
    if square:
        top, left = ((n - short) // 2 // _JPEG_GRID * _JPEG_GRID for n in pixels.shape[:2])
        pixels = pixels[top : top + short, left : left + short]
    height, width = (round(n * side / short) for n in pixels.shape[:2])
    return resize(pixels, width, height)
