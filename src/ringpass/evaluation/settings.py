"""Further tests of a trained model, and the columns of tables that are drawn from the scores."""

from typing import Literal

from pydantic import Field

from ringpass.common.settings import OneOrMore, Part, Settings, Several

# Values of the scores' `change` column.
ORIGINAL, COMPRESSED, MATCHED, UNMATCHED = "original", "compressed", "matched", "unmatched"
_AMOUNTS: dict[str, list[float]] = {
    "jpeg": [90, 70, 50, 30],
    "resize": [0.75, 0.5, 0.25],
    "blur": [0.5, 1, 2],
    "noise": [2, 5, 10],
    "h264": [23, 30, 37],
}


class EvaluationSettings(Settings):
    """What every evaluation measures beside its plain figures."""

    robustness: dict[str, OneOrMore[float]] | None = Field(default=_AMOUNTS)  # of each change
    robustness_crops: int = Field(default=200, ge=8)  # at most, for each point of a curve
    matched_files: int = Field(default=2000, ge=2)  # at most


class TestSettings(Settings):
    splits: OneOrMore[Literal["train", "val", "test"]] = Field(default=["test"])
    changes: Several[Part] = Field(default=[])  # each is scored apart, after the plain crops


class Scope(Settings):
    """Which scores make one figure. Several domains or changes are measured apart and combined."""

    domain: Several[str] = Field(default=[])  # `progan` takes in `progan/cat`; none is all
    change: Several[str] = Field(default=[])
    subset: Literal["codec_matched", "unseen"] | None = None
    level: Literal["file", "frame"] = "file"
    combine: Literal["mean", "min"] = "mean"


def change_label(change: Part) -> str:
    """As it was written: `hue`, or `hue 0.1`."""
    return " ".join(map(str, [change.name, *change.options.values()]))
