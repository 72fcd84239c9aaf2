"""Scoring one model's test crops: as they are, and under each change."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ringpass.common.errors import RingpassError
from ringpass.common.progress import progress
from ringpass.common.settings import Part
from ringpass.datasets.cache import Cache
from ringpass.datasets.labels import from_video
from ringpass.evaluation.changes import CHANGES, OF_CLIPS_ONLY, by_amount
from ringpass.evaluation.settings import COMPRESSED, MATCHED, ORIGINAL, UNMATCHED, change_label
from ringpass.models.card import Card
from ringpass.models.detector import Scorer
from ringpass.scoring.calibration import calibrated
from ringpass.scoring.scores import Change, score_rows
from ringpass.spectra.representations import to_images

_OF_FILE = ["path", "content", "label", "group", "domain", "reals", "codec", "seen"]
_OF_CROP = ["frame", "track", "main", "logit", "norm", "p_fake"]
_LEAST_FRAMES = 4  # of a clip in a sample: H.264 needs a sequence


@dataclass(frozen=True)
class Tester:
    detector: Scorer
    card: Card

    def score(
        self, cache: Cache, rows: pd.DataFrame, name: str = ORIGINAL, change: Change | None = None
    ) -> pd.DataFrame:
        scores = calibrated(score_rows(self.detector, cache, rows, change), self.card.calibration)
        model = {"seed": self.card.training["seed"], "fold": self.card.provenance["fold"]}
        return scores[_OF_FILE + _OF_CROP].assign(
            change=name, **model, threshold=self.card.threshold
        )

    def score_changed(
        self, pixels: Cache, rows: pd.DataFrame, changes: list[Part]
    ) -> list[pd.DataFrame]:
        tables = []
        for change in changes:
            if (own := _affected(rows, change.name)).empty:
                raise RingpassError(f"changes: {change.name} is for clips, and the data has none")
            tables.append(self.score(pixels, own, change_label(change), CHANGES.build(change)))
        if compression := self.detector.compression:
            tables.append(self.score(pixels, rows, COMPRESSED, lambda p: compression(to_images(p))))
        return tables

    def score_robustness(
        self, pixels: Cache, rows: pd.DataFrame, curves: Mapping[str, list[float]]
    ) -> list[pd.DataFrame]:
        """With the column `amount`. The first table is of the same crops unchanged."""
        points = [
            (name, amount, own)
            for name, amounts in curves.items()
            if not (own := _affected(rows, name)).empty
            for amount in amounts
        ]
        tables = [self.score(pixels, rows).assign(amount=np.nan)] if points else []
        for name, amount, own in progress(points, "robustness", unit="change"):
            change = CHANGES.build(by_amount(name, amount))
            tables.append(self.score(pixels, own, name, change).assign(amount=float(amount)))
        return tables


def with_unmatched(scores: pd.DataFrame) -> pd.DataFrame:
    """Where only some files were matched, add their plain scores, to compare like with like."""
    plain = scores[scores["change"] == ORIGINAL]
    same = plain["path"].isin(scores["path"][scores["change"] == MATCHED])
    if same.all() or not same.any():
        return scores
    return pd.concat([scores, plain[same].assign(change=UNMATCHED)], ignore_index=True)


def _affected(rows: pd.DataFrame, change: str) -> pd.DataFrame:
    return rows[rows["path"].map(from_video)] if change in OF_CLIPS_ONLY else rows


def _sample_files(files: pd.DataFrame, most: int) -> pd.DataFrame:
    """Half from each class, if both have enough, and within a class evenly from its domains."""
    files = files.sort_values(["content", "path"])
    for keys in (["label", "domain"], ["label"]):
        files = files.iloc[files.groupby(keys).cumcount().argsort(kind="stable")]
    return files.head(most)


def sample_crops(rows: pd.DataFrame, most: int) -> pd.DataFrame:
    """Many files with a few crops each, spread over the file, tell more than a few whole files."""
    rows = rows[rows["main"]]
    files = rows.drop_duplicates("path")
    each = max(most // len(files), _LEAST_FRAMES if any(map(from_video, files["path"])) else 1)
    rows = rows[rows["path"].isin(_sample_files(files, max(2, most // each))["path"])]
    by_file = rows.groupby("path")["path"]
    return rows[by_file.cumcount() * each % by_file.transform("size") < each]
