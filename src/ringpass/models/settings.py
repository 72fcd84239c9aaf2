"""A detector is three choices: what it sees, its network and its loss."""

from typing import Any, Literal

from pydantic import Field, PositiveFloat, PositiveInt

from ringpass.common.errors import RingpassError
from ringpass.common.settings import OneOrMore, Part, Settings

Device = Literal["auto", "cuda", "mps", "cpu"]
Tune = Literal["all", "norms"]
Combine = Literal["mean", "max"]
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
    # A registered network, or any timm model. These two take one value, or one for each branch.
    backbone: str | list[str] = "resnet18.a1_in1k"
    tune: OneOrMore[Tune] = Field(default=["all"])  # `norms`: only its LayerNorms are trained
    embedding_dim: PositiveInt = 256  # of the fusion, where there are several branches
    loss: Part = Part(name="softmax")
    compression_map: CompressionSettings | None = None

    def per_branch(self, key: str) -> list[Any]:
        given = getattr(self, key)
        values = given if isinstance(given, list) else [given]
        if len(values) not in (1, len(self.representation)):
            raise RingpassError(f"{key}: needs one value, or one for each representation")
        return values * (len(self.representation) // len(values))

    def describe(self) -> str:
        branches = [
            f"features of {part.options['backbone']}" if part.name == "features" else part.name
            for part in self.representation
        ]
        for number, backbone in enumerate(self.per_branch("backbone")):
            branches[number] += "" if backbone == "none" else f" through {backbone}"
        return f"{' + '.join(branches)}, {self.loss.name} loss"


class Member(Settings):
    detector: "DetectorSettings | EnsembleSettings"
    calibration: Calibration


class EnsembleSettings(Settings):
    members: list[Member]
    combine: Combine

    def describe(self) -> str:
        return f"{self.combine} of ({') and ('.join(m.detector.describe() for m in self.members)})"
