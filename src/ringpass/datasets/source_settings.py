"""Where a dataset comes from."""

from typing import Self

from pydantic import Field, model_validator

from ringpass.common.settings import key_error, suggest
from ringpass.datasets.access import BY_HAND, OPEN, how_to_get
from ringpass.datasets.demo_media import DEMO_MEDIA
from ringpass.datasets.selection import Selection

BUILTINS = (*DEMO_MEDIA, *OPEN)


class SourceSettings(Selection):
    path: str | None = None  # a folder of yours, absolute or from the study; never written to
    builtin: str | None = None  # a dataset that ringpass knows how to download
    url: str | None = Field(None, pattern=r"^https?://")  # a zip or tar archive
    sha256: str | None = Field(None, pattern=r"^[0-9a-fA-F]{64}$")  # of that archive

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if sum(map(bool, (self.path, self.builtin, self.url))) != 1:
            raise key_error("path", "give exactly one of path, builtin and url")
        if self.url and not self.sha256:
            raise key_error("sha256", "is missing; a url needs its archive's SHA-256")
        if self.builtin in BY_HAND:
            advice = how_to_get(self.builtin, "datasets.<name>")
            raise key_error("builtin", f"ringpass cannot download it; {advice}")
        if self.builtin and self.builtin not in BUILTINS:
            raise key_error(
                "builtin", f"{self.builtin!r} is not one; {suggest(self.builtin, BUILTINS)}"
            )
        return self
