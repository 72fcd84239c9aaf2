"""Metrics and thresholds, from tables of scores. Fake is the positive class."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.metrics import average_precision_score, roc_auc_score

Metrics = dict[str, float | None]
FIGURES = ("auc", "ap", "accuracy", "balanced_accuracy")


def file_scores(scores: pd.DataFrame) -> pd.DataFrame:
    """One row per file: a video's score is the mean of its frames', an image's of its tiles'."""
    means = {"p_fake": "mean", "norm": "mean"}
    how = {name: means.get(name, "first") for name in scores.columns.drop("path")}
    return scores.groupby("path", sort=False).agg(how).reset_index()


def compute_metrics(labels: ArrayLike, p_fake: ArrayLike, threshold: ArrayLike) -> Metrics:
    """A figure that needs both classes is None where there is only one."""
    fake, p_fake = np.asarray(labels) == 1, np.asarray(p_fake)
    right = (p_fake >= np.asarray(threshold)) == fake
    both = fake.any() and not fake.all()
    return {
        "auc": float(roc_auc_score(fake, p_fake)) if both else None,
        "ap": float(average_precision_score(fake, p_fake)) if both else None,
        "accuracy": float(right.mean()),
        "balanced_accuracy": float(right[fake].mean() + right[~fake].mean()) / 2 if both else None,
        "reals": int((~fake).sum()),
        "fakes": int(fake.sum()),
    }


def fit_threshold(labels: ArrayLike, p_fake: ArrayLike) -> float:
    """The threshold of the best balanced accuracy, in the middle of the widest such gap."""
    fake, p_fake = np.asarray(labels) == 1, np.asarray(p_fake)
    levels = np.unique(p_fake)
    if len(levels) == 1:
        return 0.5
    reals_below = np.searchsorted(np.sort(p_fake[~fake]), levels[:-1], "right") / (~fake).sum()
    fakes_below = np.searchsorted(np.sort(p_fake[fake]), levels[:-1], "right") / fake.sum()
    gain = reals_below - fakes_below
    best = np.flatnonzero(np.isclose(gain, gain.max()))
    middle = best[np.diff(levels)[best].argmax()]
    halfway = (levels[middle] + levels[middle + 1]) / 2
    return float(max(halfway, np.nextafter(levels[middle], 1)))
