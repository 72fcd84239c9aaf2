"""How a detector is trained."""

from typing import Literal

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from ringpass.common.settings import Settings
from ringpass.media.settings import AugmentSettings
from ringpass.models.settings import Device, Precision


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
    processes: PositiveInt = 1  # that share each batch, with a GPU each where there are GPUs
    precision: Precision = "auto"
    compile: Literal["auto", "always", "never"] = "auto"  # auto: long runs on CUDA
