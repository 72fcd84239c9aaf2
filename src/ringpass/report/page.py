"""The report: one self-contained page, all figures as JSON, and a summary for DVC."""

from base64 import b64encode
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from jinja2 import Environment, StrictUndefined

from ringpass.common.files import read_json, write_json
from ringpass.evaluation.results import RESULTS_FORMAT
from ringpass.report.panels import draw_panels, draw_sweep
from ringpass.report.settings import Figure, Table
from ringpass.report.tables import (
    METRIC_NAMES,
    Evaluation,
    fill_table,
    markdown,
    remarks,
    table_lines,
)
from ringpass.scoring.metrics import FIGURES


def write_report(
    folder: Path,
    evaluations: Mapping[str, Evaluation],
    tables: Mapping[str, Table],
    figures: Mapping[str, Figure],
    title: str,
    note: str,
) -> None:
    finished = {name: e.folder for name, e in evaluations.items() if e.folder}
    results = {name: read_json(path / "metrics.json") for name, path in finished.items()}
    cells = {name: fill_table(table, evaluations) for name, table in tables.items()}
    write_json(
        folder / "metrics.json", {"format": RESULTS_FORMAT, "experiments": results, "tables": cells}
    )
    summary = {}
    for name, result in results.items():
        whole_files = next(iter(result["test"].values()))["all"]
        summary[name] = {metric: whole_files[metric] for metric in FIGURES}
    write_json(folder / "summary.json", summary)

    exhibits: dict[str, dict[str, Any]] = {}
    for name, table in tables.items():
        (folder / f"{name}.md").write_text(markdown(table, cells[name]), encoding="utf-8")
        if table.x_label:
            draw_sweep(folder / f"{name}.png", table, cells[name])
        exhibits[name] = {
            "title": table.title,
            "table": table,
            "lines": table_lines(table, cells[name]),
            "remarks": remarks(table, cells[name]),
        }
    for name, figure in figures.items():
        draw_panels(folder / f"{name}.png", figure, evaluations)
        waiting = dict.fromkeys(evaluations[panel].waiting for panel in figure.evaluations)
        empty = [f"A panel is empty where {reason}." for reason in waiting if reason]
        exhibits[name] = {"title": figure.title, "remarks": [figure.note, *empty]}

    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    template = environment.from_string(Path(__file__).with_suffix(".html").read_text("utf-8"))
    page = template.render(
        title=title,
        note=note,
        results=results,
        evaluations=evaluations,
        exhibits=exhibits,
        pictures=_pictures(folder),
        metrics=FIGURES[:4],
        metric_names=METRIC_NAMES,
        figures={name: _pictures(path) for name, path in finished.items()},
        skipped={
            name: Counter((file["label"], file["status"]) for file in result["skipped"])
            for name, result in results.items()
        },
    )
    (folder / "index.html").write_text(page, encoding="utf-8")


def _pictures(folder: Path) -> dict[str, str]:
    return {png.stem: b64encode(png.read_bytes()).decode() for png in sorted(folder.glob("*.png"))}
