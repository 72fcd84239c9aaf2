"""The tables that params.yaml describes, filled from the scores."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from ringpass.datasets.tables import read_table
from ringpass.evaluation.estimates import RESAMPLES, NoScoresError, Scores, estimate
from ringpass.report.settings import Column, Row, Table

METRIC_NAMES = {
    "auc": "AUC",
    "ap": "AP",
    "hard_ap": "Hard AP",
    "accuracy": "Accuracy",
    "balanced_accuracy": "Balanced accuracy",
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


def table_lines(table: Table, cells: list[Cell]) -> list[tuple[str, str, list[str]]]:
    """Each line's label, whether it is `ours` or `published`, and its figures in percent."""
    lines = []
    for label, row in table.rows.items():
        own = [cell for cell in cells if cell["row"] == label]
        if row.of:
            lines.append((label, "ours", [_ours(cell["ours"]) for cell in own]))
        if row.published:
            shares = (cell["published"] for cell in own)
            lines.append(
                (label, "published", ["" if s is None else str(round(100 * s, 6)) for s in shares])
            )
    return lines


def markdown(table: Table, cells: list[Cell]) -> str:
    heads = [f"{column}: {METRIC_NAMES[m]}" for column in table.columns for m in table.metrics]
    rows = [["", "", *heads], ["---"] * (2 + len(heads))]
    rows += [[label, origin, *figures] for label, origin, figures in table_lines(table, cells)]
    body = "\n".join(f"| {' | '.join(c.replace('|', '&#124;') for c in row)} |" for row in rows)
    return "\n\n".join(filter(None, [f"## {table.title}", body, *remarks(table, cells)])) + "\n"


def remarks(table: Table, cells: list[Cell]) -> list[str]:
    ours = [cell["ours"] for cell in cells if cell["ours"]]
    reading = ["In percent."]
    if {"accuracy", "balanced_accuracy", "hard_ap"} & set(table.metrics):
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


def _ours(estimate: dict[str, Any] | None) -> str:
    if estimate is None:
        return ""
    text = f"{100 * estimate['value']:.1f}"
    if estimate["spread"] is not None:
        text += f" ± {100 * estimate['spread']:.1f}"
    if estimate["interval"]:
        text += " [{:.0f}, {:.0f}]".format(*(100 * end for end in estimate["interval"]))
    return text
