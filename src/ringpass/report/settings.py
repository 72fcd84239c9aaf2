"""The tables and figures that a report shows."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from ringpass.common.settings import OneOrMore, Settings, Several, key_error
from ringpass.evaluation.settings import Scope
from ringpass.scoring.settings import Metric

Label = Annotated[str, BeforeValidator(str)]  # a sweep's rows are numbers
Percent = Annotated[float, Field(ge=0, le=100)]
EMBEDDING_PLOTS = ("tsne", "rings")
Plot = Literal["tsne", "rings", "gains", "mean_artifact", "fakes", "artifacts", "compressed"]


class PageSettings(Settings):
    title: str = "ringpass report"
    note: str = ""
    thumbnails: bool = True  # of the worst mistakes; false keeps the data's pixels off the page


class Column(Scope):
    data: str | None = None  # of a row's evaluations, take those on this cache


class Row(Settings):
    of: Several[str] = Field(default=[])  # experiments and tests
    change: str | None = None  # for the columns that name none
    published: list[Several[Percent | None]] = Field(default=[])  # by column, then by metric


class Table(Settings):
    title: str
    note: str = ""
    source: str = ""  # of the published values
    metrics: OneOrMore[Metric] = Field(default=["auc"])
    threshold: float | None = Field(default=None, gt=0, lt=1)  # by default, each model's own
    intervals: bool = False
    x_label: str = ""  # also draws the columns as curves over the rows
    columns: dict[Label, Column] = Field(default={"All": Column()}, min_length=1)
    rows: dict[Label, Row] = Field(min_length=1)

    @model_validator(mode="after")
    def _published_values_fit(self) -> Self:
        for label, row in self.rows.items():
            key = f"rows.{label}.published"
            if row.published and len(row.published) != len(self.columns):
                raise key_error(key, f"needs an entry for each of {len(self.columns)} columns")
            if any(len(values) > len(self.metrics) for values in row.published):
                raise key_error(key, "has more values in a column than the table has metrics")
            if row.published and not self.source:
                raise key_error("source", "is missing; say where the values were published")
        return self

    @property
    def evaluations(self) -> list[str]:
        return [name for row in self.rows.values() for name in row.of]


class Figure(Settings):
    title: str
    note: str = ""
    plots: OneOrMore[Plot]  # a row of panels for each
    panels: dict[Label, str] = Field(min_length=1)  # a column for each experiment

    @property
    def evaluations(self) -> list[str]:
        return list(self.panels.values())
