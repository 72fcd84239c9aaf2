"""Intervals by resampling whole groups, so that the frames of one video count once."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ringpass.scoring.metrics import Floats, weighted_figures

Interval = tuple[float, float]
RESAMPLES = 1000
LEAST_GROUPS = 3  # of each class: fewer have next to nothing to resample
_LEAST_RESAMPLES, _DRAWS = 200, 10_000_000  # a large set has narrow intervals, and takes long
_WEIGHTS_AT_ONCE = 500_000


def resample(
    runs: Sequence[pd.DataFrame], threshold: float | None = None, resamples: int = RESAMPLES
) -> list[dict[str, Floats]]:
    """Each run's figures: first on its files as they are, then on each resample.

    The draws depend on the groups' names alone, so figures on the same files are paired, in one
    call or in several. Without a `threshold`, each model's own is used.
    """
    if min(run.groupby("label")["group"].nunique().min() for run in runs) < LEAST_GROUPS:
        resamples = 0
    groups = pd.Index(pd.concat([run["group"] for run in runs]).unique()).sort_values()
    members = [groups.get_indexer(run["group"]) for run in runs]
    rng, count = np.random.default_rng(0), len(groups)
    resamples = min(resamples, max(_LEAST_RESAMPLES, _DRAWS // count))
    step = max(1, _WEIGHTS_AT_ONCE // max(count, *map(len, runs)))
    chunks: list[list[dict[str, Floats]]] = [[] for _ in runs]
    for start in range(0, 1 + resamples, step):
        counts = np.ones((min(step, 1 + resamples - start), count))
        for row in counts[start == 0 :]:
            row[:] = np.bincount(rng.integers(count, size=count), minlength=count)
        for run, own, done in zip(runs, members, chunks, strict=True):
            cut = run["threshold"] if threshold is None else threshold
            done.append(weighted_figures(run["label"], run["p_fake"], cut, counts[:, own]))
    return [{name: np.concatenate([c[name] for c in done]) for name in done[0]} for done in chunks]


def resample_mean(seeds: Sequence[pd.DataFrame]) -> dict[str, Floats]:
    figures = resample(seeds)
    return {name: np.mean([seed[name] for seed in figures], 0) for name in figures[0]}


def interval(figure: Floats) -> Interval | None:
    """The middle 95% of its resamples. Some may lack a class."""
    resampled = figure[1:][~np.isnan(figure[1:])]
    if not len(resampled):
        return None
    low, high = np.percentile(resampled, [2.5, 97.5]).tolist()
    return low, high
