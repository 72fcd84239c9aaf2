"""From model bundles to test scores, and from those to metrics and plots."""

from pathlib import Path

import numpy as np
import pandas as pd
from safetensors.numpy import save

from ringpass.common.errors import RingpassError
from ringpass.common.files import write_json
from ringpass.common.progress import name_some, say
from ringpass.common.settings import pick
from ringpass.datasets.cache import Cache
from ringpass.datasets.crops import OK
from ringpass.datasets.labels import UNUSED
from ringpass.datasets.tables import read_table, write_table
from ringpass.evaluation.protocol import score_test
from ringpass.evaluation.results import RESULTS_FORMAT, summarize
from ringpass.evaluation.settings import ORIGINAL, TestSettings
from ringpass.evaluation.views import Views, compression_views, embedding_views
from ringpass.models.bundle import load_bundle
from ringpass.models.card import find_bundles
from ringpass.models.detector import Detector
from ringpass.models.hardware import pick_device
from ringpass.pipeline.job import Job
from ringpass.pipeline.tracking import Tracker
from ringpass.report.figures import draw_figures


def run(job: Job) -> None:
    bundles, cache = find_bundles(job.inputs[0]), Cache(job.inputs[1])
    test = pick(TestSettings, job.settings)
    tables: list[pd.DataFrame] = []
    for bundle, card in bundles.items():
        detector, _ = load_bundle(bundle, pick_device(card.training["device"]))
        files = _files_to_test(job, test, cache, bundle)
        rows = cache.rows.merge(files.loc[files["tested"], ["path", "seen"]])
        if rows.empty:
            raise RingpassError(
                f"no {' or '.join(test.splits)} file both gave a crop and is new to the model"
            )
        if not tables:
            _write_views(job, detector, cache, rows, bundle)
        tables.append(score_test(detector, card, cache, rows, test.changes))
    scores, cards = pd.concat(tables, ignore_index=True), list(bundles.values())

    result = summarize(scores, cards, files[files["status"] != OK])
    write_table(scores, job.out / "scores.parquet")
    write_json(job.out / "metrics.json", result)
    seed = cards[0].training["seed"]
    shown = scores[(scores["seed"] == seed) & (scores["change"] == ORIGINAL)]
    draw_figures(shown, [card for card in cards if card.training["seed"] == seed], job.out)
    Tracker(job.study).mirror(job.stage, job.out)
    for level, figures in result["test"].items():
        if (auc := figures["all"]["auc"]) is not None:
            say(f"test AUC by {level}: {auc:.3f}")


def _files_to_test(job: Job, test: TestSettings, cache: Cache, bundle: Path) -> pd.DataFrame:
    """The cache's files, with the columns `tested` and `seen`.

    An experiment's own test split is kept whole, so that its figures compare with published ones.
    A further test leaves out the files that the model saw.
    """
    files, own = cache.files, read_table(bundle / "splits.parquet")
    split = files["split"]
    if job.settings["own_data"]:
        split = (
            files["path"].map(own[own["split"] != UNUSED].set_index("path")["split"]).fillna(split)
        )
    asked = split.isin(test.splits)
    seen = files["content"].isin(own["content"][own["split"].isin(["train", "val"])])
    if job.stage.kind == "evaluate":
        if (asked & seen).any():
            copies = name_some(list(files["path"][asked & seen]))
            say(f"test files that copy training or validation files: {copies}; see `unseen`")
        return files.assign(tested=asked, seen=seen)
    files = files.assign(tested=~seen, seen=seen)
    files.loc[seen, ["status", "reason"]] = "seen", "the model was trained or validated on it"
    return files[asked]


def _write_views(
    job: Job, detector: Detector, cache: Cache, rows: pd.DataFrame, bundle: Path
) -> None:
    views: Views = {}
    if job.settings["embeddings"]:
        learned = detector.head.learned_values()
        radii = [learned[name] for name in ("radius", "outer_radius") if name in learned]
        views |= embedding_views(detector, cache, rows) | {"radii": np.array(radii)}
    if detector.compression and job.stage.kind == "evaluate":
        trained_on = cache.rows_by_split(read_table(bundle / "splits.parquet"))["train"]
        views |= compression_views(detector.compression, cache, trained_on)
    if views:
        (job.out / "views.safetensors").write_bytes(save(views, {"format": str(RESULTS_FORMAT)}))
