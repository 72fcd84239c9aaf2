"""Changes to the test crops. Register a function here and params.yaml can name it."""

import zlib
from collections.abc import Callable, Iterable
from functools import partial
from typing import Annotated

import numpy as np
import torch
from pydantic import Field, PositiveFloat
from torch import Tensor
from torchvision.transforms.v2 import functional

from ringpass.common.registry import Registry
from ringpass.common.settings import Part
from ringpass.media import pixels
from ringpass.media.h264 import h264 as through_h264
from ringpass.media.image import Pixels
from ringpass.scoring.scores import Change

CHANGES: Registry[Change] = Registry("change")
OF_CLIPS_ONLY = {"h264"}


def option_of(name: str, where: str = "") -> str:
    """The first, which a robustness curve varies."""
    return next(iter(CHANGES.resolve(Part(name=name), where).options))


def by_amount(name: str, amount: float, where: str = "") -> Part:
    return CHANGES.resolve(Part(name=name, **{option_of(name, where): amount}), where)


def _adjust(function: Callable[[Tensor, float], Tensor], amount: float) -> Change:
    return lambda batch: function(batch.permute(0, 3, 1, 2), amount).permute(0, 2, 3, 1)


def _on_cpu(change: Callable[[Pixels], Iterable[Pixels]]) -> Change:
    return lambda batch: torch.from_numpy(np.stack(list(change(batch.cpu().numpy()))))


def _each(change: Callable[[Pixels], Pixels]) -> Change:
    return _on_cpu(partial(map, change))


@CHANGES.register("jpeg")
def jpeg(quality: Annotated[int, Field(ge=1, le=100)] = 75) -> Change:
    return _each(lambda crop: pixels.jpeg(crop, quality))


@CHANGES.register("resize")
def resize(scale: Annotated[float, Field(ge=0.05, le=4)] = 0.5) -> Change:
    return _each(lambda crop: pixels.resize_and_back(crop, scale))


@CHANGES.register("blur")
def blur(sigma: Annotated[float, Field(gt=0, le=100)] = 1) -> Change:
    return _each(lambda crop: pixels.blur(crop, sigma))


@CHANGES.register("noise")
def noise(sigma: PositiveFloat = 5) -> Change:
    def add(crop: Pixels) -> Pixels:
        rng = np.random.default_rng(zlib.crc32(crop.data))  # the same whatever else is tested
        return rng.normal(crop, sigma).round().clip(0, 255).astype(np.uint8)

    return _each(add)


@CHANGES.register("h264")
def h264(crf: Annotated[int, Field(ge=0, le=51)] = 30) -> Change:
    return _on_cpu(lambda track: through_h264(track, crf))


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
