"""One way to read any media file: a picture is a clip of one frame."""

from collections.abc import Iterable
from pathlib import Path

from ringpass.media.image import Pixels, read_image
from ringpass.media.kinds import is_video
from ringpass.media.video import read_video

Frames = Iterable[tuple[int, Pixels]]


def read_frames(path: Path, wanted: int) -> tuple[Frames, str]:
    """Up to `wanted` (frame index, pixels) pairs, and the name of the codec."""
    if is_video(path):
        return read_video(path, wanted)
    pixels, codec = read_image(path)
    return [(0, pixels)], codec
