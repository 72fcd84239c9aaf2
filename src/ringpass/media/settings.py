"""Random changes to a crop's pixels."""

from typing import Annotated

from pydantic import Field, PositiveFloat

from ringpass.common.settings import Settings

Probability = Annotated[float, Field(ge=0, le=1)]


class AugmentSettings(Settings):
    """The chance of each change, per crop and alike for both classes."""

    flip: Probability = 0  # left to right
    zoom: Probability = 0  # into a random square of 80 to 100% of the side
    color: Probability = 0  # brightness, contrast and tint
    resize: Probability = 0  # to between 40 and 100% of the side, and back
    blur: Probability = 0  # Gaussian
    jpeg: Probability = 0  # quality 30 to 100
    max_blur_sigma: PositiveFloat | None = None  # in pixels; by default 1% of the side
