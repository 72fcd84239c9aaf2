"""The plots of one experiment."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from ringpass.datasets.domains import domains
from ringpass.datasets.labels import CLASS_NAMES
from ringpass.evaluation.changes import option_of
from ringpass.evaluation.results import levels
from ringpass.models.card import Card
from ringpass.report.canvas import CLASS_COLORS, canvas
from ringpass.scoring.metrics import Metrics, calibration_bins, roc_curve

_CURVES = {
    "auc": ("AUC", "0.1", "o-"),
    "real_accuracy": ("reals right", CLASS_COLORS[0], ".--"),
    "fake_accuracy": ("fakes right", CLASS_COLORS[1], ".--"),
}


def draw_figures(scores: pd.DataFrame, cards: list[Card], folder: Path) -> None:
    @contextmanager
    def plot(name: str, title: str, x: str, y: str) -> Iterator[Axes]:
        with canvas(folder / f"{name}.png") as grid:
            grid[0, 0].set(title=title, xlabel=x, ylabel=y)
            yield grid[0, 0]

    by_level = list(levels(scores).items())
    (whole, files), (part, crops) = by_level[0], by_level[-1]
    if files["label"].nunique() == 2:
        with plot("roc", f"ROC, by {part}", "reals called fake", "fakes found") as axes:
            axes.plot([0, 1], [0, 1], color="0.85")
            for name, rows in domains(crops).items():
                axes.plot(*roc_curve(rows["label"], rows["p_fake"]), label=name)
        with plot("pr", f"Precision and recall, by {part}", "fakes found", "precision") as axes:
            _precision(axes, crops)
        with plot("calibration", f"Calibration, by {whole}", "p_fake", "share fake") as axes:
            _calibration(axes, files)
    with plot("scores", f"Test scores, by {whole}", "p_fake", "share of class") as axes:
        _histograms(axes, files, "p_fake", 1)
        _lines(axes, "threshold", [card.threshold for card in cards], "--")
    if "radius" in cards[0].learned:
        with plot("ring", f"The rings, by {part}", "embedding norm", "share of class") as axes:
            _histograms(axes, crops, "norm", crops["norm"].max())
            _lines(axes, "r1", [card.learned["radius"] for card in cards], "--")
            _lines(axes, "r1 + M", [card.learned["outer_radius"] for card in cards], ":")
    if len(cards[0].history) > 1:
        with plot("validation", "Validation; the dot is kept", "epoch", "AUC") as axes:
            _history(axes, cards)


def draw_robustness(curves: Mapping[str, list[Metrics]], folder: Path) -> None:
    with canvas(folder / "robustness.png", 1, len(curves), width=2.4) as grid:
        for axes, (change, points) in zip(grid[0], curves.items(), strict=True):
            for metric, (label, color, style) in _CURVES.items():
                values = np.array([point[metric] for point in points], float)
                axes.plot(values, style, color=color, label=label if axes is grid[0, 0] else None)
            amounts = ["none", *(f"{point['amount']:g}" for point in points[1:])]
            axes.set_xticks(range(len(points)), amounts)
            axes.set(title=change, xlabel=option_of(change), ylim=(-0.03, 1.03), yticks=[0, 0.5, 1])
        files = max(points[0]["reals"] + points[0]["fakes"] for points in curves.values())
        grid[0, 0].set_ylabel(f"Robustness, on {files} files")


def draw_spectra(means: Mapping[str, NDArray[np.float32]], folder: Path) -> None:
    low, high = np.percentile(list(means.values()), [0.5, 99.5])
    panels = {
        f"Mean log spectrum of {name}s": (mean, "gray", low, high) for name, mean in means.items()
    }
    if len(means) == 2:
        gap = means["fake"] - means["real"]
        reach = np.percentile(np.abs(gap), 99.9)
        panels["Fakes minus reals"] = gap, "RdBu_r", -reach, reach
    with canvas(folder / "spectra.png", 1, len(panels)) as grid:
        for axes, (title, (plane, colors, least, most)) in zip(
            grid[0], panels.items(), strict=True
        ):
            image = axes.imshow(plane, colors, vmin=least, vmax=most)
            axes.set(title=title)
            axes.set_axis_off()
        grid[0, 0].figure.colorbar(image, shrink=0.8)


def _precision(axes: Axes, scores: pd.DataFrame) -> None:
    axes.set(xlim=(-0.03, 1.03), ylim=(-0.03, 1.03))
    for name, rows in domains(scores).items():
        shares = roc_curve(rows["label"], rows["p_fake"])[:, 1:]
        alarms, found = shares * np.bincount(rows["label"])[:, None]
        precision = found / (found + alarms)
        axes.step([0, *shares[1]], [precision[0], *precision], label=name)


def _calibration(axes: Axes, files: pd.DataFrame) -> None:
    """The two classes weigh the same, as they do when the calibration is fitted."""
    weight = 1 / files.groupby("label")["label"].transform("size")
    sums = files[["p_fake", "label"]].mul(weight, axis=0).assign(weight=weight)
    bins = sums.groupby(calibration_bins(files["p_fake"])).sum()
    points = bins["p_fake"] / bins["weight"], bins["label"] / bins["weight"]
    axes.plot([0, 1], [0, 1], color="0.85")
    axes.plot(*points, color="0.4", linewidth=1)
    axes.scatter(*points, 10 + 150 * bins["weight"], "0.1", zorder=3)


def _histograms(axes: Axes, scores: pd.DataFrame, column: str, top: float) -> None:
    for label, values in scores.groupby("label")[column]:
        counts, edges = np.histogram(values, 25, (0, top))
        name, color = CLASS_NAMES[label], CLASS_COLORS[label]
        axes.stairs(counts / len(values), edges, fill=True, label=name, color=color, alpha=0.6)


def _lines(axes: Axes, name: str, places: list[float], style: str) -> None:
    for fold, place in enumerate(places):
        axes.axvline(place, color="0.2", linestyle=style, linewidth=1, label=None if fold else name)


def _history(axes: Axes, cards: list[Card]) -> None:
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    for fold, card in enumerate(cards, 1):
        epochs, aucs = ([row[key] for row in card.history] for key in ("epoch", "val_auc"))
        label = f"fold {fold}" if len(cards) > 1 else None
        axes.plot(epochs, aucs, "o-", markevery=[card.epoch - 1], label=label)
