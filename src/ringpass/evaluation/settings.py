"""Further tests of a trained model, and the columns of tables that are drawn from the scores."""

from typing import Literal

from pydantic import Field

from ringpass.common.settings import OneOrMore, Part, Settings, Several

ORIGINAL, COMPRESSED = "original", "compressed"  # values of the scores' `change` column


class TestSettings(Settings):
    splits: OneOrMore[Literal["train", "val", "test"]] = Field(default=["test"])
    changes: Several[Part] = Field(default=[])  # each is scored apart, after the plain crops


class Scope(Settings):
    """Which scores make one figure. Several domains or changes are measured apart and combined."""

    domain: Several[str] = Field(default=[])  # `progan` takes in `progan/cat`; none is all
    change: Several[str] = Field(default=[])
    subset: Literal["codec_matched"] | None = None
    level: Literal["file", "frame"] = "file"
    combine: Literal["mean", "min"] = "mean"


def change_label(change: Part) -> str:
    """As it was written: `hue`, or `hue 0.1`."""
    return " ".join(map(str, [change.name, *change.options.values()]))
