"""A detector is three choices: what it sees, its network and its loss."""

from typing import Literal

from pydantic import Field, PositiveFloat, PositiveInt

from ringpass.common.settings import OneOrMore, Part, Settings

Device = Literal["auto", "cuda", "mps", "cpu"]
Precision = Literal["auto", "float32", "bfloat16", "float16"]


class CompressionSettings(Settings):
    """The map starts at sigmoid(2 * temperature * initial). The paper gives neither value."""

    temperature: PositiveFloat = 25  # also how much faster than the network the map learns
    initial: PositiveFloat = 0.08


class Calibration(Settings):
    """p_fake = sigmoid(slope * logit + intercept). By default, the network's own softmax."""

    slope: PositiveFloat = 1
    intercept: float = 0


class DetectorSettings(Settings):
    # One branch of the network for each; several are fused.
    representation: OneOrMore[Part] = Field(default_factory=lambda: [Part(name="rgb")])
    standardize: Literal["channel", "position", "none"] = "channel"  # what shares one mean
    backbone: str = "resnet18.a1_in1k"  # a registered network, or any timm model
    embedding_dim: PositiveInt = 256  # of the fusion, where there are several branches
    loss: Part = Part(name="softmax")
    compression_map: CompressionSettings | None = None
