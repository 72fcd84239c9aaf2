"""How whole images are cropped."""

from typing import Literal

from pydantic import Field, PositiveInt

from ringpass.common.settings import Settings


class ImageSettings(Settings):
    size: int = Field(256, ge=32, le=2048)  # side of a crop, in pixels
    fit: Literal["resize", "center", "tiles"] = "resize"
    max_tiles: PositiveInt = 16  # per image, with `fit: tiles`
    frames: PositiveInt = 8  # per video
