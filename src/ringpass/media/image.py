"""Reading a picture as upright 8-bit RGB."""

import struct
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image
from PIL.AvifImagePlugin import AvifImageFile
from PIL.BmpImagePlugin import BmpImageFile
from PIL.GifImagePlugin import GifImageFile
from PIL.Jpeg2KImagePlugin import Jpeg2KImageFile
from PIL.JpegImagePlugin import JpegImageFile
from PIL.PngImagePlugin import PngImageFile
from PIL.PpmImagePlugin import PpmImageFile
from PIL.TiffImagePlugin import TiffImageFile
from PIL.WebPImagePlugin import WebPImageFile
from pillow_heif import HeifImageFile

from ringpass.common.errors import UnreadableError
from ringpass.media import limits
from ringpass.media.colour import rgb_converter
from ringpass.media.contents import mislabelled, open_media
from ringpass.media.cuts import refuse_if_cut

Pixels = NDArray[np.uint8]  # (H, W, 3), or (N, H, W, 3)

# Not Image.open, whose limit on pixels is below ours and can be raised only for the whole process.
_OPENERS: dict[str, Callable[[BinaryIO], Image.Image]] = {
    "AVIF": AvifImageFile,
    "BMP": BmpImageFile,
    "GIF": GifImageFile,
    "HEIF": HeifImageFile,
    "JPEG": JpegImageFile,
    "JPEG2000": Jpeg2KImageFile,
    "PNG": PngImageFile,
    "PPM": PpmImageFile,
    "TIFF": TiffImageFile,
    "WebP": WebPImageFile,
}
_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
_BAND_PIXELS = 1 << 21


def read_image(path: Path) -> tuple[Pixels, str]:
    """The pixels, and the name of the format that held them."""
    with open_media(path) as (file, contents):
        if contents.format not in _OPENERS:
            raise mislabelled(contents, "an image")
        refuse_if_cut(file, contents)
        file.seek(0)
        try:
            return _decode(_OPENERS[contents.format](file)), contents.format.lower()
        except UnreadableError:
            raise
        except Image.DecompressionBombError as error:
            raise UnreadableError(f"too large for Pillow's {contents} reader: {error}") from None
        except Exception as error:  # Pillow's parsers fail on bad bytes with errors of any type
            cause = str(error).strip() or type(error).__name__
            raise UnreadableError(
                f"{contents} is cut off, damaged or of a rare kind: {cause}"
            ) from error


def _decode(image: Image.Image) -> Pixels:
    limits.check_size(*image.size, limits.PICTURE_MEGAPIXELS)
    image.load()
    to_rgb = rgb_converter(image)
    if (turn := _turn(image)) is not None:
        image = image.transpose(turn)
    width, height = image.size
    if width * height <= _BAND_PIXELS:
        return np.asarray(to_rgb(image))
    # Converting the whole at once would hold several more copies of it.
    pixels, rows = np.empty((height, width, 3), np.uint8), max(_BAND_PIXELS // width, 1)
    for top in range(0, height, rows):
        band = image.crop((0, top, width, min(top + rows, height)))
        pixels[top : top + rows] = np.asarray(to_rgb(band))
    return pixels


def _turn(image: Image.Image) -> Image.Transpose | None:
    """What is still to do after loading: the HEIF and TIFF readers turn, and clear the tag."""
    try:
        return _TURNS.get(image.getexif().get(ExifTags.Base.Orientation, 1))
    except (SyntaxError, ValueError, struct.error):  # broken EXIF beside sound pixels
        return None
