"""What validation decides: the epoch, the calibration and the threshold."""

import math
from typing import Any

import numpy as np
import pandas as pd

from ringpass.common.errors import RingpassError
from ringpass.common.settings import pick
from ringpass.datasets.cache import Cache
from ringpass.datasets.labels import CLASS_NAMES
from ringpass.models.detector import Scorer
from ringpass.models.settings import Calibration
from ringpass.scoring.calibration import calibrated, fit_calibration
from ringpass.scoring.files import file_scores
from ringpass.scoring.metrics import FIGURES, compute_metrics, fit_threshold
from ringpass.scoring.scores import score_rows
from ringpass.training.ranks import gather_rows, own_share


def validate(
    detector: Scorer, cache: Cache, rows: pd.DataFrame, calibrate: bool
) -> dict[str, float]:
    """One epoch's row of the history."""
    own = score_rows(detector, cache, rows[own_share(len(rows))])
    crops = gather_rows(own[["path", "track", "label", "logit"]])
    calibration = fit_calibration(crops) if calibrate else Calibration()
    # By file: a threshold fitted to frames can lie where no mean of frames does.
    files = file_scores(calibrated(crops, calibration))
    labels, p_fake = files["label"], files["p_fake"]
    threshold = fit_threshold(labels, p_fake)
    metrics = compute_metrics(labels, p_fake, threshold)
    p_right = p_fake.where(labels == 1, 1 - p_fake).clip(lower=1e-15)
    return {
        "val_log_loss": float(-np.log(p_right).mean()),
        **{f"val_{name}": metrics[name] for name in FIGURES},
        "threshold": threshold,
        **calibration.model_dump(),
        **detector.head.learned_values(),
    }


def card_fields(row: dict[str, float]) -> dict[str, Any]:
    """What a model's card keeps of the chosen epoch's row."""
    return {
        "epoch": row["epoch"],
        "calibration": pick(Calibration, row),
        "threshold": row["threshold"],
        "validation": {name: row[f"val_{name}"] for name in FIGURES},
    }


def require_both_classes(rows: pd.DataFrame, split: str) -> None:
    for label, name in enumerate(CLASS_NAMES):
        if not (rows["label"] == label).any():
            raise RingpassError(
                f"the {split} split has no {name} crops. Each class needs usable files in three "
                "groups or more. If its subfolders are generators rather than sources, give the "
                "dataset `layout: class-then-domain`; if its files only look like near copies, "
                "`near_copies: false`; if it has only reals, train on an entry of `synthesis`"
            )


def is_worth_keeping(aucs: list[float], files_per_class: int) -> bool:
    """Whether the last epoch is within one standard error of the best.

    On a small validation set the plain maximum often falls by chance on a half-trained epoch.
    The variance of an AUC is at most a (1 - a) / n, where n counts the smaller class.
    """
    return aucs[-1] + math.sqrt(aucs[-1] * (1 - aucs[-1]) / files_per_class) >= max(aucs)
