"""How a dataset is read and split."""

from typing import Literal, Self

from pydantic import Field, NonNegativeInt, model_validator

from ringpass.common.settings import key_error, suggest
from ringpass.datasets.layouts import AUTO, CSV, LAYOUTS
from ringpass.datasets.selection import Selection


class IndexSettings(Selection):
    layout: str = AUTO
    csv: str | None = None  # the table of labels, from the dataset's folder, if it has several
    given_splits: bool = True  # false deals the groups afresh
    splits: list[Literal["train", "val", "test"]] = Field(["train", "val", "test"], min_length=1)
    val_share: float = Field(0.1, gt=0, lt=0.5)  # of the groups, where folders give no such split
    test_share: float = Field(0.2, gt=0, lt=0.5)
    near_copies: bool = True  # look for them, and keep them in one split
    split_seed: NonNegativeInt = 0

    @model_validator(mode="after")
    def _names_a_layout(self) -> Self:
        if self.layout not in LAYOUTS:
            raise key_error(
                "layout", f"{self.layout!r} is not one; {suggest(self.layout, LAYOUTS)}"
            )
        if self.csv and self.layout not in (AUTO, CSV):
            raise key_error("csv", f"the layout {self.layout} reads none; remove one of the two")
        return self
