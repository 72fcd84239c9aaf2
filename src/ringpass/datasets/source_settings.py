"""Where a dataset comes from."""

from typing import Literal, Self

from pydantic import Field, model_validator

from ringpass.common.settings import key_error
from ringpass.datasets.selection import Selection


class SourceSettings(Selection):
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
