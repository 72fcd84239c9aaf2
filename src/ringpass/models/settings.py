"""A detector is three choices: what it sees, its network and its loss."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, PositiveInt

from ringpass.common.settings import Part, Settings

Device = Literal["auto", "cuda", "mps", "cpu"]
Precision = Literal["auto", "float32", "bfloat16", "float16"]


def _listed(given: Any) -> Any:
    return given if isinstance(given, list | tuple) else [given]


class DetectorSettings(Settings):
    # One branch of the network for each; several are fused.
    representation: Annotated[list[Part], BeforeValidator(_listed), Field(min_length=1)] = Field(
        default_factory=lambda: [Part(name="rgb")]
    )
    standardize: Literal["channel", "position"] = "channel"  # what shares one mean and deviation
    backbone: str = "resnet18.a1_in1k"  # any timm model
    embedding_dim: PositiveInt = 256  # of the fusion, where there are several branches
    loss: Part = Part(name="softmax")
