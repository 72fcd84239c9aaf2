"""Reading a picture as upright 8-bit RGB."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps, UnidentifiedImageError
from pillow_heif import register_heif_opener

from ringpass.common.errors import UnreadableError

Pixels = NDArray[np.uint8]  # (H, W, 3), or (N, H, W, 3)

register_heif_opener()


def read_image(path: Path) -> tuple[Pixels, str]:
    """The pixels, and the name of the format that held them."""
    try:
        with Image.open(path) as image:
            codec = str(image.format).lower()
            image.load()
            image.getexif()
            image.info.pop("exif", None)  # or Pillow would rewrite it, and fail on any odd tag
            ImageOps.exif_transpose(image, in_place=True)
            if image.mode.startswith("I"):  # 16-bit grey, which convert() would clip to white
                gray = (np.asarray(image) >> 8).astype(np.uint8)
                return np.dstack([gray] * 3), codec
            if image.mode == "F":
                raise UnreadableError("floating-point pixels have no fixed range; save as PNG")
            rgb = image.convert("RGBA") if image.has_transparency_data else image
            return np.asarray(rgb.convert("RGB")), codec
    except UnidentifiedImageError:
        raise UnreadableError("not an image in any known format") from None
    except (OSError, ValueError, SyntaxError, EOFError, Image.DecompressionBombError) as error:
        raise UnreadableError(getattr(error, "strerror", None) or str(error)) from None
