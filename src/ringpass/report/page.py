"""The report: one self-contained page, its tables and plots as files, and all figures as JSON."""

from collections.abc import Mapping
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

from ringpass.common.files import link_or_copy, read_json, write_json
from ringpass.datasets.tables import read_table
from ringpass.evaluation.estimates import Estimate
from ringpass.evaluation.results import RESULTS_FORMAT
from ringpass.models.card import Card
from ringpass.report import findings, overview
from ringpass.report.cautions import cautions, count_unscored
from ringpass.report.html import embed_png, render
from ringpass.report.panels import draw_panels, draw_sweep
from ringpass.report.settings import Figure, PageSettings, Table
from ringpass.report.sheets import Sheet, Value
from ringpass.report.tables import METRIC_NAMES, Cell, Evaluation, as_sheet, fill_table

SUMMARY = ("auc", "ap", "accuracy", "balanced_accuracy")
LISTED_FILES = 200  # in each list on the page; metrics.json has them all
_PLOTS = ("roc", "pr", "calibration", "scores", "ring", "validation", "robustness", "spectra")


@dataclass(frozen=True)
class Contents:
    evaluations: Mapping[str, Evaluation]
    audits: Mapping[str, findings.Audit]  # by dataset
    tables: Mapping[str, Table]
    figures: Mapping[str, Figure]
    params: str  # as YAML


def write_report(folder: Path, contents: Contents, settings: PageSettings) -> None:
    finished = {name: e.folder for name, e in contents.evaluations.items() if e.folder}
    results = {name: read_json(path / "metrics.json") for name, path in finished.items()}
    cells = {name: fill_table(t, contents.evaluations) for name, t in contents.tables.items()}
    whole = {"experiments": results, "audits": contents.audits, "tables": cells}
    write_json(folder / "metrics.json", {"format": RESULTS_FORMAT, **whole})
    overall = {n: r["test"][overview.whole_files(r)]["all"] for n, r in results.items()}
    write_json(folder / "summary.json", {n: {m: f[m] for m in SUMMARY} for n, f in overall.items()})

    resamples = {name: read_table(path / "resamples.parquet") for name, path in finished.items()}
    transfer, familiar = overview.transfer(results)
    sheets = {
        "leaderboard": overview.leaderboard(results),
        "differences": overview.differences(results, resamples),
        "train-by-test": transfer,
        "findings": _findings(contents.audits),
        "provenance": _provenance(results),
    }
    for name, sheet in sheets.items():
        sheet.save(folder / "overview" / name)
    page = render(
        Path(__file__).with_suffix(".html"),
        **dict(settings),
        contents=contents,
        sheets=sheets,
        familiar=familiar,
        cautions=[text for name, result in results.items() for text in cautions(name, result)],
        exhibits=_exhibits(folder, contents, cells),
        details={n: _details(folder, n, results[n], path) for n, path in finished.items()},
        findings=findings,
        metric_names=METRIC_NAMES,
        listed=LISTED_FILES,
        is_estimate=lambda value: isinstance(value, Estimate),
        shade=_shade,
    )
    (folder / "index.html").write_text(page, encoding="utf-8")


def _exhibits(folder: Path, contents: Contents, cells: Mapping[str, list[Cell]]) -> dict[str, Any]:
    """The tables and figures that params.yaml describes."""
    exhibits: dict[str, dict[str, Any]] = {}
    for name, table in contents.tables.items():
        sheet = as_sheet(table, cells[name])
        sheet.save(folder / name)
        if table.x_label:
            draw_sweep(folder / f"{name}.png", table, cells[name])
        exhibits[name] = {
            "title": table.title,
            "table": table,
            "sheet": sheet,
            "remarks": sheet.remarks,
        }
    for name, figure in contents.figures.items():
        draw_panels(folder / f"{name}.png", figure, contents.evaluations)
        waiting = dict.fromkeys(contents.evaluations[panel].waiting for panel in figure.evaluations)
        empty = [f"A panel is empty where {reason}." for reason in waiting if reason]
        exhibits[name] = {"title": figure.title, "remarks": [figure.note, *empty]}
    for png in folder.glob("*.png"):
        exhibits[png.stem]["picture"] = embed_png(png)
        link_or_copy(png, folder / "plots" / png.name)
    return exhibits


def _details(folder: Path, name: str, result: dict[str, Any], evaluation: Path) -> dict[str, Any]:
    sheet = overview.breakdown(name, result)
    sheet.save(folder / "experiments" / name)
    plots = [png for plot in _PLOTS if (png := evaluation / f"{plot}.png").exists()]
    for png in plots:
        link_or_copy(png, folder / "plots" / name / png.name)
    return {
        "result": result,
        "detector": Card(**result["models"][0], history=[]).detector.describe(),
        "sheet": sheet,
        "plots": {png.stem: embed_png(png) for png in plots},
        "mistakes": read_json(evaluation / "mistakes.json")["files"],
        "unscored": count_unscored(result),
    }


def _findings(audits: Mapping[str, findings.Audit]) -> Sheet:
    rows: list[list[Value]] = [
        [dataset, finding["category"], finding["kind"], finding["message"]]
        for dataset, audit in audits.items()
        for finding in audit["findings"]
    ]
    return Sheet("Findings of the audit", ["Dataset", "Category", "Kind", "Finding"], rows)


def _provenance(results: overview.Results) -> Sheet:
    rows: list[list[Value]] = []
    for name, result in results.items():
        origin, test = result["models"][0]["provenance"], result["test_set"]
        hashes = origin["git_commit"], origin["data_hash"], test["hash"]
        rows.append([name, *((value or "none")[:12] for value in hashes)])
    heads = ["Experiment", "Commit at training", "Hash of training data", "Hash of test files"]
    return Sheet("What produced this", heads, rows, [f"Made by ringpass {version('ringpass')}."])


def _shade(auc: float) -> str:
    """White at chance, blue above it and orange below."""
    color = "0 114 178" if auc >= 0.5 else "213 94 0"
    return f"rgb({color} / {abs(auc - 0.5):.2f})"
