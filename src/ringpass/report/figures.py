"""The plots of one experiment."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from ringpass.datasets.labels import CLASS_NAMES
from ringpass.evaluation.results import domains, levels
from ringpass.models.card import Card
from ringpass.report.canvas import CLASS_COLORS, canvas
from ringpass.scoring.metrics import roc_curve


def draw_figures(scores: pd.DataFrame, cards: list[Card], folder: Path) -> None:
    level, table = list(levels(scores).items())[-1]
    with _plot(
        folder / "roc.png", f"Test ROC, by {level}", "reals called fake", "fakes found"
    ) as axes:
        _roc(axes, table)
    with _plot(
        folder / "scores.png", f"Test scores, by {level}", "p_fake", "share of class"
    ) as axes:
        _histograms(axes, table, "p_fake", 1)
        _lines(axes, "threshold", [card.threshold for card in cards], "--")
    if "radius" in cards[0].learned:
        with _plot(
            folder / "ring.png", f"The rings, by {level}", "embedding norm", "share of class"
        ) as axes:
            _histograms(axes, table, "norm", table["norm"].max())
            _lines(axes, "r1", [card.learned["radius"] for card in cards], "--")
            _lines(axes, "r1 + M", [card.learned["outer_radius"] for card in cards], ":")
    with _plot(folder / "validation.png", "Validation; the dot is kept", "epoch", "AUC") as axes:
        _curves(axes, cards)


@contextmanager
def _plot(path: Path, title: str, x: str, y: str) -> Iterator[Axes]:
    with canvas(path) as grid:
        grid[0, 0].set(title=title, xlabel=x, ylabel=y)
        yield grid[0, 0]


def _roc(axes: Axes, scores: pd.DataFrame) -> None:
    axes.plot([0, 1], [0, 1], color="0.85")
    for name, rows in domains(scores).items():
        if rows["label"].nunique() == 2:
            axes.plot(*roc_curve(rows["label"], rows["p_fake"]), label=name)


def _histograms(axes: Axes, scores: pd.DataFrame, column: str, top: float) -> None:
    for label, values in scores.groupby("label")[column]:
        shares = np.full(len(values), 1 / len(values))
        name, color = CLASS_NAMES[label], CLASS_COLORS[label]
        axes.hist(values, 25, range=(0, top), weights=shares, label=name, color=color, alpha=0.6)


def _lines(axes: Axes, name: str, places: list[float], style: str) -> None:
    for fold, place in enumerate(places):
        axes.axvline(place, color="0.2", linestyle=style, linewidth=1, label=None if fold else name)


def _curves(axes: Axes, cards: list[Card]) -> None:
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    for fold, card in enumerate(cards, 1):
        epochs, aucs = ([row[key] for row in card.history] for key in ("epoch", "val_auc"))
        label = f"fold {fold}" if len(cards) > 1 else None
        axes.plot(epochs, aucs, "o-", markevery=[card.epoch - 1], label=label)
