"""Metrics and thresholds, from tables of scores. Fake is the positive class."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

Metrics = dict[str, float | None]
FIGURES = ("auc", "ap", "accuracy", "balanced_accuracy")


def file_scores(scores: pd.DataFrame) -> pd.DataFrame:
    """One row per file: a video's score is the mean of its frames', an image's of its tiles'."""
    means = {"p_fake": "mean", "norm": "mean"}
    how = {name: means.get(name, "first") for name in scores.columns.drop("path")}
    return scores.groupby("path", sort=False).agg(how).reset_index()


def compute_metrics(labels: ArrayLike, p_fake: ArrayLike, threshold: ArrayLike) -> Metrics:
    """A figure that needs both classes is None where there is only one."""
    fake = np.asarray(labels) == 1
    figures = weighted_figures(labels, p_fake, threshold, np.ones((1, len(fake))))
    return {
        **{
            name: None if np.isnan(figures[name][0]) else float(figures[name][0])
            for name in FIGURES
        },
        "reals": int((~fake).sum()),
        "fakes": int(fake.sum()),
    }


@np.errstate(invalid="ignore")
def weighted_figures(
    labels: ArrayLike, p_fake: ArrayLike, threshold: ArrayLike, weights: NDArray[np.float64]
) -> dict[str, NDArray[np.float64]]:
    """Each figure under each row of whole `weights` (B, N), or NaN: a bootstrap in one call.

    `hard_ap` is the average precision of the verdicts, where `ap` is that of the scores.
    """
    fake, p_fake = np.asarray(labels) == 1, np.asarray(p_fake)
    called = p_fake >= np.asarray(threshold)
    fakes_at, reals_at = (_by_score(p_fake, weights * members) for members in (fake, ~fake))
    found, false_alarms = fakes_at.cumsum(1), reals_at.cumsum(1)
    total, both = weights.sum(1), found[:, -1] * false_alarms[:, -1] > 0
    fakes, reals = (np.where(both, counts[:, -1], np.nan) for counts in (found, false_alarms))
    hits, passes = weights @ (called & fake), weights @ (~called & ~fake)
    recall, precision = hits / fakes, hits / (weights @ called).clip(min=1)
    return {
        "auc": (reals_at * (found - fakes_at / 2)).sum(1) / (fakes * reals),
        "ap": (fakes_at * found / (found + false_alarms).clip(min=1)).sum(1) / fakes,
        "hard_ap": recall * precision + (1 - recall) * fakes / total,
        "accuracy": (hits + passes) / total,
        "balanced_accuracy": (recall + passes / reals) / 2,
    }


def roc_curve(labels: ArrayLike, p_fake: ArrayLike) -> NDArray[np.float64]:
    """Two rows: the shares of the reals and of the fakes that each threshold calls fake."""
    counts = _by_score(np.asarray(p_fake), 1.0 * (np.asarray(labels) == [[0], [1]])).cumsum(1)
    return np.pad(counts / counts[:, -1:], ((0, 0), (1, 0)))


def _by_score(p_fake: NDArray[np.float64], weights: NDArray[np.float64]) -> NDArray[np.float64]:
    """Each row's sum at each distinct score, from the highest down."""
    order = np.argsort(-p_fake)
    starts = np.flatnonzero(np.diff(p_fake[order], prepend=np.inf))
    return np.add.reduceat(weights[:, order], starts, 1)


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
