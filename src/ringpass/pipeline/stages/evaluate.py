"""From a model bundle to test scores, and from those to metrics and plots."""

import pandas as pd

from ringpass.common.files import write_json
from ringpass.common.progress import say
from ringpass.datasets.cache import Cache
from ringpass.datasets.crops import OK
from ringpass.datasets.tables import read_table, write_table
from ringpass.evaluation.results import summarize
from ringpass.models.bundle import load_bundle
from ringpass.models.card import fold_bundle, read_card
from ringpass.models.hardware import pick_device
from ringpass.pipeline.job import Job
from ringpass.pipeline.tracking import Tracker
from ringpass.report.figures import draw_figures
from ringpass.scoring.scores import score_rows

_COLUMNS = ["path", "label", "group", "domain", "codec", "frame", "p_fake", "norm"]


def run(job: Job) -> None:
    models, cache = job.inputs[0], Cache(job.inputs[1])
    cards, tables = [], []
    for fold in range(read_card(models).provenance["folds"]):
        bundle = fold_bundle(models, fold)
        detector, card = load_bundle(bundle, pick_device(read_card(bundle).training["device"]))
        rows = cache.rows_by_split(read_table(bundle / "splits.parquet"))["test"]
        scores = score_rows(detector, cache, rows)[_COLUMNS]
        tables.append(scores.assign(fold=fold + 1, threshold=card.threshold))
        cards.append(card)
    scores = pd.concat(tables, ignore_index=True)
    skipped = cache.files[cache.files["status"] != OK]

    result = summarize(scores, cards, skipped)
    write_table(scores, job.out / "scores.parquet")
    write_json(job.out / "metrics.json", result)
    draw_figures(scores, cards, job.out)
    Tracker(job.study).mirror(models, job.out)
    for level, figures in result["test"].items():
        if (auc := figures["all"]["auc"]) is not None:
            say(f"test AUC by {level}: {auc:.3f}")
