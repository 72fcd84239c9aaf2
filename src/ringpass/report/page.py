"""The report: one self-contained page, all figures as JSON, and a summary for DVC."""

from base64 import b64encode
from collections import Counter
from pathlib import Path

from jinja2 import Environment, StrictUndefined

from ringpass.common.files import read_json, write_json
from ringpass.evaluation.results import RESULTS_FORMAT
from ringpass.scoring.metrics import FIGURES


def write_report(folder: Path, evaluations: dict[str, Path], title: str, note: str) -> None:
    results = {name: read_json(path / "metrics.json") for name, path in evaluations.items()}
    write_json(folder / "metrics.json", {"format": RESULTS_FORMAT, "experiments": results})
    summary = {}
    for name, result in results.items():
        whole_files = next(iter(result["test"].values()))["all"]
        summary[name] = {metric: whole_files[metric] for metric in FIGURES}
    write_json(folder / "summary.json", summary)

    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    template = environment.from_string(Path(__file__).with_suffix(".html").read_text("utf-8"))
    page = template.render(
        title=title,
        note=note,
        results=results,
        metrics=FIGURES,
        figures={
            name: {
                png.stem: b64encode(png.read_bytes()).decode() for png in sorted(path.glob("*.png"))
            }
            for name, path in evaluations.items()
        },
        skipped={
            name: Counter((file["label"], file["status"]) for file in result["skipped"])
            for name, result in results.items()
        },
    )
    (folder / "index.html").write_text(page, encoding="utf-8")
