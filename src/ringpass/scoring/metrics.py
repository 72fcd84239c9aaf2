"""Metrics and thresholds, from tables of scores. Fake is the positive class."""

from typing import Any, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ringpass.scoring.settings import Metric

Floats = NDArray[np.float64]
Metrics = dict[str, Any]
# `hard_ap` is for the papers' tables alone.
FIGURES = tuple(name for name in get_args(Metric) if name != "hard_ap")
CALIBRATION_BINS = 10


def compute_metrics(labels: ArrayLike, p_fake: ArrayLike, threshold: ArrayLike) -> Metrics:
    """Where a class is absent, the figures that need it are None, and `undefined` says why."""
    fake = np.asarray(labels) == 1
    figures = weighted_figures(labels, p_fake, threshold, np.ones((1, len(fake))))
    metrics: Metrics = {
        n: None if np.isnan(figures[n][0]) else float(figures[n][0]) for n in FIGURES
    }
    metrics |= {"reals": int((~fake).sum()), "fakes": int(fake.sum())}
    if fake.all() or not fake.any():
        metrics["undefined"] = f"there are no {'reals' if fake.any() else 'fakes'}"
    return metrics


@np.errstate(invalid="ignore")
def weighted_figures(
    labels: ArrayLike, p_fake: ArrayLike, threshold: ArrayLike, weights: Floats
) -> dict[str, Floats]:
    """Each figure under each row of whole `weights` (B, N), or NaN: a bootstrap in one call.

    `hard_ap` is the average precision of the verdicts, where `ap` is that of the scores.
    """
    fake, p_fake = np.asarray(labels) == 1, np.asarray(p_fake)
    called = p_fake >= np.asarray(threshold)
    fakes, reals = weights @ fake, weights @ ~fake
    hits, passes = weights @ (called & fake), weights @ (~called & ~fake)
    recall, precision = hits / fakes, hits / (weights @ called).clip(min=1)
    # Each bin's error, with the two classes weighing the same.
    errors = np.eye(CALIBRATION_BINS)[calibration_bins(p_fake)] * (p_fake - fake)[:, None]
    by_bin = sum(
        weights @ (errors * members[:, None]) / (2 * count[:, None])
        for members, count in ((fake, fakes), (~fake, reals))
    )
    of_both = {
        **_ranking_figures(fake, p_fake, weights),
        "hard_ap": recall * precision + (1 - recall) * fakes / (fakes + reals),
        "balanced_accuracy": (recall + passes / reals) / 2,
        "calibration_error": np.abs(by_bin).sum(1),
    }
    return {
        **{name: np.where(fakes * reals > 0, values, np.nan) for name, values in of_both.items()},
        "accuracy": (hits + passes) / (fakes + reals),
        "real_accuracy": passes / reals,
        "fake_accuracy": recall,
    }


def _ranking_figures(fake: NDArray[np.bool], p_fake: Floats, weights: Floats) -> dict[str, Floats]:
    fakes_at, reals_at = (_by_score(p_fake, weights * members) for members in (fake, ~fake))
    found, alarms = fakes_at.cumsum(1), reals_at.cumsum(1)
    fakes, reals = found[:, -1], alarms[:, -1]
    rows = np.arange(len(weights))

    def found_within(percent: int) -> Floats:
        last = (100 * alarms <= percent * reals[:, None]).sum(1) - 1
        return np.where(last < 0, 0, found[rows, last]) / fakes

    # The two errors are equal on the segment of the ROC curve that passes fpr + tpr = 1.
    end = (
        rows,
        (alarms * fakes[:, None] + found * reals[:, None] >= (fakes * reals)[:, None]).argmax(1),
    )
    across, up = reals_at[end] / reals, fakes_at[end] / fakes
    overshoot = alarms[end] / reals + found[end] / fakes - 1
    return {
        "auc": (reals_at * (found - fakes_at / 2)).sum(1) / (fakes * reals),
        "ap": (fakes_at * found / (found + alarms).clip(min=1)).sum(1) / fakes,
        "eer": (alarms[end] / reals - overshoot * across / (across + up)).clip(0, 1),
        "tpr_at_1pct_fpr": found_within(1),
        "tpr_at_5pct_fpr": found_within(5),
    }


def calibration_bins(p_fake: ArrayLike) -> NDArray[np.int_]:
    return (np.asarray(p_fake) * CALIBRATION_BINS).astype(int).clip(max=CALIBRATION_BINS - 1)


def roc_curve(labels: ArrayLike, p_fake: ArrayLike) -> Floats:
    """Two rows: the shares of the reals and of the fakes that each threshold calls fake."""
    counts = _by_score(np.asarray(p_fake), 1.0 * (np.asarray(labels) == [[0], [1]])).cumsum(1)
    return np.pad(counts / counts[:, -1:], ((0, 0), (1, 0)))


def _by_score(p_fake: Floats, weights: Floats) -> Floats:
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
