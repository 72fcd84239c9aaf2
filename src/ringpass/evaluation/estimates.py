"""One figure of a table: its value, its spread over seeds, and its interval."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd

from ringpass.datasets.domains import against_reals, in_domain
from ringpass.evaluation.bootstrap import Interval, interval, resample
from ringpass.evaluation.results import subsets
from ringpass.evaluation.settings import ORIGINAL, Scope
from ringpass.scoring.files import file_scores
from ringpass.scoring.metrics import Floats


class NoScoresError(Exception):
    """The test files hold nothing of what a scope asks for."""


@dataclass(frozen=True)
class Estimate:
    value: float  # the mean over seeds
    spread: float | None  # their standard deviation
    interval: Interval | None  # 95%, by bootstrap over groups


class Scores:
    """An evaluation's scores, by change and level, each as one table per seed."""

    def __init__(self, table: pd.DataFrame) -> None:
        self.runs: dict[tuple[str, str], list[pd.DataFrame]] = {}
        for (change, _), frames in table.groupby(["change", "seed"]):
            self.runs.setdefault((change, "frame"), []).append(frames[frames["main"]])
            self.runs.setdefault((change, "file"), []).append(file_scores(frames))

    def select(self, scope: Scope, domain: str | None, change: str) -> list[pd.DataFrame]:
        runs = self.runs.get((change, scope.level), [])
        if scope.subset:
            runs = [subsets(run).get(scope.subset, run[:0]) for run in runs]
        if domain:
            runs = [against_reals(run, in_domain(run, domain)) for run in runs]
        return runs if all(len(run) for run in runs) else []


def estimate(
    evaluations: Sequence[Scores], scope: Scope, threshold: float | None, resamples: int
) -> dict[str, Estimate]:
    """Each metric that is defined. Without a `threshold`, each model's own is used."""
    parts = []
    for domain, change in product(scope.domain or [""], scope.change or [ORIGINAL]):
        found = [runs for scores in evaluations if (runs := scores.select(scope, domain, change))]
        if not found:
            asked = filter(None, [domain, scope.subset, change != ORIGINAL and change])
            raise NoScoresError(f"the test files hold no {', '.join(map(str, asked))}")
        parts += found

    flat = iter(resample([run for runs in parts for run in runs], threshold, resamples))
    figures = [[next(flat) for _ in runs] for runs in parts]
    estimates = {}
    for metric in figures[0][0]:
        values = [np.stack([seed[metric] for seed in seeds]) for seeds in figures]
        if len({len(seeds) for seeds in values}) > 1:  # their seeds cannot be paired
            values = [seeds.mean(0, keepdims=True) for seeds in values]
        combined = getattr(np, scope.combine)(values, axis=0)  # (seeds, 1 + resamples)
        if not np.isnan(combined[:, 0]).any():
            estimates[metric] = _summarize(combined)
    return estimates


def _summarize(values: Floats) -> Estimate:
    seeds = values[:, 0]
    spread = float(seeds.std(ddof=1)) if len(seeds) > 1 else None
    return Estimate(float(seeds.mean()), spread, interval(values.mean(0)))
