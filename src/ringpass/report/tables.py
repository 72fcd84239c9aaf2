"""The tables that params.yaml describes, filled from the scores."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from ringpass.datasets.tables import read_table
from ringpass.evaluation.bootstrap import RESAMPLES
from ringpass.evaluation.estimates import Estimate, NoScoresError, Scores, estimate
from ringpass.report.settings import Column, Row, Table
from ringpass.report.sheets import Sheet, Value

METRIC_NAMES = {
    "auc": "AUC",
    "ap": "AP",
    "hard_ap": "Hard AP",
    "accuracy": "Accuracy",
    "balanced_accuracy": "Balanced accuracy",
    "real_accuracy": "Accuracy on reals",
    "fake_accuracy": "Accuracy on fakes",
    "eer": "EER",
    "tpr_at_1pct_fpr": "TPR at 1% FPR",
    "tpr_at_5pct_fpr": "TPR at 5% FPR",
    "calibration_error": "Calibration error",
}
Cell = dict[str, Any]


@dataclass(frozen=True)
class Evaluation:
    data: str  # the cache that it tests on
    folder: Path | None  # None until it has been run
    waiting: str  # and then, why not


def fill_table(table: Table, evaluations: Mapping[str, Evaluation]) -> list[Cell]:
    """A cell per row, column and metric, with `ours` and `published` as shares of 1."""

    @lru_cache(maxsize=8)
    def read(folder: Path) -> Scores:
        return Scores(read_table(folder / "scores.parquet"))

    def measure(row: Row, column: Column) -> tuple[dict[str, Any], str]:
        """The estimate of each metric, and why any is missing."""
        chosen = [e for e in map(evaluations.__getitem__, row.of) if column.data in (None, e.data)]
        if not chosen or any(e.folder is None for e in chosen):
            return {}, next((e.waiting for e in chosen if e.folder is None), "")
        if row.change and not column.change:
            column = column.model_copy(update={"change": [row.change]})
        scores = [read(e.folder) for e in chosen if e.folder]
        try:
            found = estimate(scores, column, table.threshold, RESAMPLES * table.intervals)
        except NoScoresError as error:
            return {}, str(error)
        return {name: asdict(value) for name, value in found.items()}, "it needs both classes"

    cells = []
    for row_label, row in table.rows.items():
        for number, (column_label, column) in enumerate(table.columns.items()):
            ours, reason = measure(row, column)
            percents = row.published[number] if row.published else []
            published = {
                m: p for m, p in zip(table.metrics, percents, strict=False) if p is not None
            }
            cells += [
                {
                    "row": row_label,
                    "column": column_label,
                    "metric": metric,
                    "ours": ours.get(metric),
                    "missing": "" if metric in ours else reason,
                    "published": round(published[metric] / 100, 8) if metric in published else None,
                }
                for metric in table.metrics
            ]
    return cells


def as_sheet(table: Table, cells: list[Cell]) -> Sheet:
    """A line of `ours` and a line of `published` for each row, where it has them."""
    lines: list[list[Value]] = []
    for label, row in table.rows.items():
        own = [cell for cell in cells if cell["row"] == label]
        if row.of:
            lines.append([label, "ours", *(c["ours"] and Estimate(**c["ours"]) for c in own)])
        if row.published:
            shares = (cell["published"] for cell in own)
            lines.append([label, "published", *(s and round(100 * s, 6) for s in shares)])
    heads = [f"{column}: {METRIC_NAMES[m]}" for column in table.columns for m in table.metrics]
    return Sheet(table.title, [table.x_label, "", *heads], lines, _remarks(table, cells), True)


def _remarks(table: Table, cells: list[Cell]) -> list[str]:
    ours = [cell["ours"] for cell in cells if cell["ours"]]
    reading = ["In percent."]
    if any(metric.endswith(("accuracy", "hard_ap")) for metric in table.metrics):
        reading.append(
            f"Verdicts are at a threshold of {table.threshold}."
            if table.threshold
            else "Verdicts are at each model's threshold from validation data."
        )
    if any(estimate["spread"] is not None for estimate in ours):
        reading.append("Means over seeds, ± their standard deviation.")
    if table.intervals:
        reading.append("In brackets, 95% intervals by bootstrap over groups.")
    if table.source:
        reading.append(f"Published values: {table.source}.")
    reasons = dict.fromkeys(cell["missing"] for cell in cells if cell["missing"])
    empty = [f"Ours is empty where {reason}." for reason in reasons]
    return list(filter(None, [" ".join(reading), table.note, *empty]))
