"""Scoring one model's test crops: as they are, and under each change."""

import pandas as pd

from ringpass.common.settings import Part
from ringpass.datasets.cache import Cache
from ringpass.evaluation.changes import CHANGES
from ringpass.evaluation.settings import COMPRESSED, ORIGINAL, change_label
from ringpass.models.card import Card
from ringpass.models.detector import Detector
from ringpass.scoring.calibration import calibrated
from ringpass.scoring.scores import Change, score_rows
from ringpass.spectra.representations import to_images

_COLUMNS = [
    "path",
    "label",
    "group",
    "domain",
    "reals",
    "codec",
    "seen",
    "frame",
    "track",
    "main",
    "logit",
    "norm",
]


def score_test(
    detector: Detector, card: Card, cache: Cache, rows: pd.DataFrame, changes: list[Part]
) -> pd.DataFrame:
    conditions: dict[str, Change | None] = {ORIGINAL: None}
    conditions |= {change_label(change): CHANGES.build(change) for change in changes}
    if compression := detector.compression:
        conditions[COMPRESSED] = lambda pixels: compression(to_images(pixels))
    scores = pd.concat(
        score_rows(detector, cache, rows, change)[_COLUMNS].assign(change=name)
        for name, change in conditions.items()
    )
    model = {"seed": card.training["seed"], "fold": card.provenance["fold"]}
    return calibrated(scores, card.calibration).assign(**model, threshold=card.threshold)
