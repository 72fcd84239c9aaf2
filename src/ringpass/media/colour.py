"""Pillow's pixel modes as 8-bit RGB."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from io import BytesIO

import numpy as np
from PIL import Image, ImageCms
from PIL.TiffImagePlugin import BITSPERSAMPLE, SAMPLEFORMAT, TiffImageFile

from ringpass.common.errors import UnreadableError


def rgb_converter(image: Image.Image) -> Callable[[Image.Image], Image.Image]:
    """What converts any part of the image."""
    if image.mode == "F":
        raise UnreadableError("floating-point pixels have no fixed range; save as PNG")
    if image.mode.startswith("I"):  # convert() would clip these to white
        return partial(_from_deep_gray, _gray_bits(image))
    if image.mode == "CMYK" and (profile := image.info.get("icc_profile")):
        with suppress(ImageCms.PyCMSError):  # viewers, too, pass over a profile that does not fit
            srgb = ImageCms.createProfile("sRGB")
            return ImageCms.buildTransform(BytesIO(profile), srgb, "CMYK", "RGB").apply
    return _on_white


def _gray_bits(image: Image.Image) -> int:
    if not isinstance(image, TiffImageFile):
        return 16
    if (bits := image.tag_v2[BITSPERSAMPLE][0]) < 32 and image.mode != "I":
        return bits
    values = np.asarray(image)
    if image.tag_v2.get(SAMPLEFORMAT, (1,))[0] == 2 and values.min() < 0:
        raise UnreadableError("negative pixels have no fixed range; save as PNG")
    # Programs put 8-bit and 16-bit pictures into wider integers without scaling them.
    used = int(values.view(np.uint32).max()).bit_length()
    return 8 if used <= 8 else max(used, 16)


def _from_deep_gray(bits: int, image: Image.Image) -> Image.Image:
    values = np.asarray(image)
    gray = (values >> bits - 8).astype(np.uint8)
    if (clear := image.info.get("transparency")) is not None:
        gray[values == clear] = 255
    return Image.fromarray(gray).convert("RGB")


def _on_white(image: Image.Image) -> Image.Image:
    """As on a page: the colour under a clear pixel is whatever an editor left there."""
    if not image.has_transparency_data:
        return image if image.mode == "RGB" else image.convert("RGB")
    page, rgba = Image.new("RGB", image.size, "white"), image.convert("RGBA")
    page.paste(rgba, mask=rgba)
    return page
