"""Where a dataset comes from, and how it is split."""

from typing import Literal, Self

from pydantic import Field, NonNegativeInt, model_validator

from ringpass.common.settings import Settings, key_error, suggest
from ringpass.datasets.layouts import LAYOUTS


class SourceSettings(Settings):
    path: str | None = None  # a folder of yours, absolute or from the study; never written to
    builtin: Literal["demo-photos", "demo-faces"] | None = None
    url: str | None = Field(None, pattern=r"^https?://")  # a zip or tar archive
    sha256: str | None = Field(None, pattern=r"^[0-9a-fA-F]{64}$")  # of that archive

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if sum(map(bool, (self.path, self.builtin, self.url))) != 1:
            raise key_error("path", "give exactly one of path, builtin and url")
        if self.url and not self.sha256:
            raise key_error("sha256", "is missing; a url needs its archive's SHA-256")
        return self


class IndexSettings(Settings):
    layout: str = "auto"
    val_share: float = Field(0.1, gt=0, lt=0.5)  # of the groups, where folders give no such split
    test_share: float = Field(0.2, gt=0, lt=0.5)
    split_seed: NonNegativeInt = 0

    @model_validator(mode="after")
    def _names_a_layout(self) -> Self:
        if self.layout not in LAYOUTS:
            raise key_error(
                "layout", f"{self.layout!r} is not one; {suggest(self.layout, LAYOUTS)}"
            )
        return self
