"""How files are cropped."""

from typing import Literal

from pydantic import Field, PositiveInt

from ringpass.common.settings import Settings


class MatchSettings(Settings):
    """One size and one compression for every file, whatever its label."""

    side: int | None = Field(default=256, ge=32, le=4096)  # the short one; None keeps each size
    jpeg: int = Field(default=75, ge=1, le=100)  # quality, for pictures
    crf: int = Field(default=28, ge=0, le=51)  # of H.264, for clips


class CropSettings(Settings):
    frames: PositiveInt  # per clip, spread evenly over all of it
    match: MatchSettings | None = None


class ImageSettings(CropSettings):
    size: int = Field(256, ge=32, le=2048)  # side of a crop, in pixels
    fit: Literal["resize", "center", "tiles"] = "resize"
    max_tiles: PositiveInt = 16  # per image, with `fit: tiles`
    frames: PositiveInt = 8
