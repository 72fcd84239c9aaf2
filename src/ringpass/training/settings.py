"""How a detector is trained."""

from typing import Annotated, Literal

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from ringpass.common.settings import Settings
from ringpass.models.settings import Device, Precision

Probability = Annotated[float, Field(ge=0, le=1)]


class AugmentSettings(Settings):
    """The chance of each change, per crop and alike for both classes."""

    flip: Probability = 0  # left to right
    zoom: Probability = 0  # into a random square of 80 to 100% of the side
    color: Probability = 0  # brightness, contrast and tint
    blur: Probability = 0  # Gaussian
    jpeg: Probability = 0  # quality 30 to 100
    max_blur_sigma: PositiveFloat | None = None  # in pixels; by default 1% of the side


class TrainSettings(Settings):
    pretrained: bool = True
    epochs: PositiveInt = 10
    steps_per_epoch: PositiveInt | None = None  # by default, as many crops as the split holds
    batch_size: int = Field(16, ge=2, multiple_of=2)  # half real, half fake
    optimizer: Literal["adamw", "sgd"] = "adamw"
    learning_rate: PositiveFloat = 1e-4
    weight_decay: NonNegativeFloat = 0
    schedule: Literal["cosine", "constant", "step"] = "cosine"  # step: halved after two thirds
    warmup_share: float = Field(0.1, ge=0, lt=1)  # of all steps
    clip_norm: PositiveFloat | None = 5  # of the gradient
    augment: AugmentSettings = AugmentSettings()
    calibrate: bool = True  # on validation data; if not, p_fake is the plain softmax
    seed: NonNegativeInt = 0
    device: Device = "auto"
    precision: Precision = "auto"
    compile: Literal["auto", "always", "never"] = "auto"  # auto: long runs on CUDA
