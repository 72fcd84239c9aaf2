"""How a file was stored, which says nothing of whether it is real."""

from functools import cache
from io import BytesIO
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from PIL import Image
from PIL.JpegImagePlugin import JpegImageFile

from ringpass.media.frames import read_frames
from ringpass.media.image import Pixels
from ringpass.media.kinds import is_video
from ringpass.media.video import open_video

_PATCH = 96
_DCT = cv2.dct(np.eye(8, dtype=np.float32), flags=cv2.DCT_ROWS)


def storage_traits(path: Path) -> dict[str, Any]:
    frames, codec = read_frames(path, 1)
    [(_, pixels)] = frames
    height, width = pixels.shape[:2]
    traits: dict[str, Any] = {
        "size": float(height * width),
        "width": float(width),
        "height": float(height),
    }
    if is_video(path):
        return traits | {"codec": codec, **_clip_traits(path)}
    traits["file_size"] = float(path.stat().st_size)
    if codec == "jpeg":
        return traits | {"format": "jpeg", "jpeg_quality": jpeg_quality(path)}
    return traits | {"format": codec, "earlier_jpeg": "yes" if had_jpeg(pixels) else "no"}


def _clip_traits(path: Path) -> dict[str, Any]:
    with open_video(path) as (container, stream):
        sizes = [packet.size for packet in container.demux(stream) if packet.size]
        traits: dict[str, Any] = {"format": path.suffix.lower()[1:]}
        if rate := stream.average_rate or stream.guessed_rate:
            traits["frame_rate"] = round(float(rate), 2)
            traits["bit_rate"] = 8 * float(rate) * sum(sizes) / len(sizes)
    return traits


def jpeg_quality(path: Path) -> float:
    """The quality at which libjpeg quantises the luma about as coarsely."""
    with path.open("rb") as file:
        return float(1 + np.abs(_standard_steps() - _mean_step(file)).argmin())


@cache
def _standard_steps() -> Any:
    files = [BytesIO() for _ in range(100)]
    for quality, file in enumerate(files, 1):
        Image.new("L", (8, 8)).save(file, "JPEG", quality=quality)
    return np.array(list(map(_mean_step, files)))


def _mean_step(file: Any) -> float:
    file.seek(0)
    return float(np.mean(next(iter(JpegImageFile(file).quantization.values()))))


def had_jpeg(pixels: Pixels) -> bool:
    """JPEG zeroes many DCT coefficients, but only on its own grid of 8x8 blocks, wherever cropping
    has moved it (the idea of Nikoukhah et al., 2019). Resizing wipes that trace out."""
    top, left = (max(0, side - _PATCH) // 2 for side in pixels.shape[:2])
    patch = pixels[top : top + _PATCH, left : left + _PATCH].astype(np.float32)
    if min(patch.shape[:2]) < 32:
        return False
    luma = cv2.cvtColor(patch, cv2.COLOR_RGB2GRAY)
    across = sliding_window_view(luma, 8, axis=1) @ _DCT
    blocks = sliding_window_view(across, 8, axis=0) @ _DCT  # (top, left, 8, 8)
    zeros = np.count_nonzero(np.abs(blocks) < 0.5, axis=(2, 3))
    rows, columns = (side // 8 for side in zeros.shape)
    by_grid = zeros[: 8 * rows, : 8 * columns].reshape(rows, 8, columns, 8)
    best = np.unravel_index(by_grid.sum((0, 2)).argmax(), (8, 8))
    # Enlarging by 2 or 4 also makes zeros, but as many on the grid that is shifted by half a block.
    rivals = [by_grid[:, (best[0] + y) % 8, :, (best[1] + x) % 8] for y, x in ((4, 0), (0, 4))]
    gains = by_grid[:, best[0], :, best[1]] - np.maximum(*rivals)
    return bool(gains.mean() > max(1, 5 * gains.std() / np.sqrt(gains.size)))
