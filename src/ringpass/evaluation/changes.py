"""Changes to the test crops. Register a function here and a test's `changes` can name it."""

from collections.abc import Callable
from typing import Annotated

from pydantic import Field, PositiveFloat
from torch import Tensor
from torchvision.transforms.v2 import functional

from ringpass.common.registry import Registry
from ringpass.scoring.scores import Change

CHANGES: Registry[Change] = Registry("change")


def _adjust(function: Callable[[Tensor, float], Tensor], amount: float) -> Change:
    return lambda pixels: function(pixels.permute(0, 3, 1, 2), amount).permute(0, 2, 3, 1)


@CHANGES.register("hue")
def hue(shift: Annotated[float, Field(ge=-0.5, le=0.5)] = 0.2) -> Change:
    return _adjust(functional.adjust_hue, shift)


@CHANGES.register("brightness")
def brightness(factor: PositiveFloat = 1.3) -> Change:
    return _adjust(functional.adjust_brightness, factor)


@CHANGES.register("saturation")
def saturation(factor: PositiveFloat = 1.3) -> Change:
    return _adjust(functional.adjust_saturation, factor)


@CHANGES.register("gamma")
def gamma(factor: PositiveFloat = 1.3) -> Change:
    return _adjust(functional.adjust_gamma, factor)


@CHANGES.register("contrast")
def contrast(factor: PositiveFloat = 1.3) -> Change:
    return _adjust(functional.adjust_contrast, factor)
