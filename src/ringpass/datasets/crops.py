"""What cropping makes of one file, and square crops of whole images."""

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from ringpass.common.errors import UnreadableError
from ringpass.datasets.crop_settings import CropSettings, ImageSettings
from ringpass.datasets.matching import match_clip, match_picture
from ringpass.media.frames import Frames, read_frames
from ringpass.media.image import Pixels
from ringpass.media.kinds import is_video
from ringpass.media.pixels import resize
from ringpass.media.video import spread

Row = dict[str, Any]
OK, NO_FACE, UNREADABLE = "ok", "no_face", "unreadable"


@dataclass(frozen=True)
class Crops:
    """One file's arrays, each with a row that says where it is from; or why there are none."""

    arrays: list[NDArray[Any]] = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)
    status: str = OK
    reason: str = ""
    codec: str = ""


def frames_to_crop(path: Path, settings: CropSettings) -> tuple[Frames, str]:
    """The sampled frames, matched if the settings say so, and the file's own codec."""
    frames, codec = read_frames(path, settings.frames)
    if not (match := settings.match):
        return frames, codec
    square = isinstance(settings, ImageSettings)  # a face may lie outside the middle
    if is_video(path):
        return match_clip(frames, match, square), codec
    return [(index, match_picture(pixels, match, square)) for index, pixels in frames], codec


def crop_file(
    path: Path, settings: CropSettings, crop: Callable[[Frames], list[tuple[Pixels, Row]]]
) -> Crops:
    try:
        decoded, codec = frames_to_crop(path, settings)
        found = crop(decoded)
    except UnreadableError as error:
        return Crops(status=UNREADABLE, reason=str(error))
    if not found:
        return Crops(status=NO_FACE, reason="no face in the sampled frames", codec=codec)
    return Crops([pixels for pixels, _ in found], [row for _, row in found], codec=codec)


def crop_images(path: Path, settings: ImageSettings) -> Crops:
    def crop(frames: Frames) -> list[tuple[Pixels, Row]]:
        return [
            (tile, {"frame": frame, "track": 0, "main": True, "tile": number})
            for frame, pixels in frames
            for number, tile in enumerate(_squares(pixels, settings))
        ]

    return crop_file(path, settings, crop)


def _squares(pixels: Pixels, settings: ImageSettings) -> list[Pixels]:
    size = settings.size
    if settings.fit == "resize":
        return [resize(pixels, size, size)]
    height, width = pixels.shape[:2]
    if (side := min(height, width)) < size:
        return [resize(_cut(pixels, (height - side) // 2, (width - side) // 2, side), size, size)]
    if settings.fit == "center":
        return [_cut(pixels, (height - size) // 2, (width - size) // 2, size)]
    corners = list(product(range(0, height - size + 1, size), range(0, width - size + 1, size)))
    return [_cut(pixels, *corners[i], size) for i in spread(len(corners), settings.max_tiles)]


def _cut(pixels: Pixels, top: int, left: int, side: int) -> Pixels:
    return pixels[top : top + side, left : left + side].copy()  # a view would keep the whole frame
