"""Figures that set several experiments side by side."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Circle
from numpy.typing import NDArray
from safetensors.numpy import load_file

from ringpass.datasets.labels import CLASS_NAMES
from ringpass.report.canvas import CLASS_COLORS, canvas
from ringpass.report.settings import Figure, Table
from ringpass.report.tables import METRIC_NAMES, Cell, Evaluation

Views = Mapping[str, NDArray[Any]]


def draw_panels(path: Path, figure: Figure, evaluations: Mapping[str, Evaluation]) -> None:
    with canvas(path, len(figure.plots), len(figure.panels)) as grid:
        for column, (label, name) in zip(grid.T, figure.panels.items(), strict=True):
            folder = evaluations[name].folder
            views = load_file(folder / "views.safetensors") if folder else None
            for axes, plot in zip(column, figure.plots, strict=True):
                caption, draw = _PLOTS[plot]
                axes.set(title=f"{label}: {caption}", xticks=[], yticks=[])
                axes.spines[:].set_visible(False)
                if views:
                    draw(axes, views)
                else:
                    axes.text(0.5, 0.5, "not run", ha="center", color="0.4")


def draw_sweep(path: Path, table: Table, cells: list[Cell]) -> None:
    """A panel for each metric. Rows are evenly spaced, whatever their values."""
    with canvas(path, 1, len(table.metrics)) as grid:
        for axes, metric in zip(grid[0], table.metrics, strict=True):
            axes.set(xlabel=table.x_label, ylabel=f"{METRIC_NAMES[metric]}, %")
            axes.set_xticks(range(len(table.rows)), list(table.rows))
            for number, column in enumerate(table.columns):
                own = [c for c in cells if (c["column"], c["metric"]) == (column, metric)]
                ours = [c["ours"] or {"value": None, "spread": None} for c in own]
                values, spreads = (
                    100 * np.array([o[key] for o in ours], float) for key in ("value", "spread")
                )
                style: dict[str, Any] = {"color": f"C{number}"}
                axes.errorbar(range(len(own)), values, spreads, fmt="o-", label=column, **style)
                published = 100 * np.array([c["published"] for c in own], float)
                if not np.isnan(published).all():
                    axes.plot(published, "x:", label=f"{column}, published", **style)


def _scatter(axes: Axes, points: NDArray[Any], labels: NDArray[Any]) -> None:
    for label, name in enumerate(CLASS_NAMES):
        x, y = points[labels == label].T
        axes.scatter(x, y, 10, CLASS_COLORS[label], alpha=0.6, linewidths=0, label=name)


def _tsne(axes: Axes, views: Views) -> None:
    from sklearn.manifold import TSNE

    embeddings = views["embeddings"]
    if len(np.unique(embeddings, axis=0)) < 3:  # a collapsed model crashes scikit-learn's tree
        axes.text(0.5, 0.5, "too few distinct embeddings", ha="center", color="0.4")
        return
    tsne = TSNE(perplexity=min(30, (len(embeddings) - 1) / 3), random_state=0)
    _scatter(axes, tsne.fit_transform(embeddings), views["labels"])


def ring_points(embeddings: NDArray[Any], labels: NDArray[Any]) -> NDArray[Any]:
    """In a half plane, each with its norm and its angle to the axis from reals to fakes."""
    unit = embeddings / np.linalg.norm(embeddings, axis=1, keepdims=True).clip(min=1e-12)
    axis = (np.where(labels == 1, 1, -1) / np.bincount(labels)[labels]) @ unit
    axis /= np.linalg.norm(axis).clip(min=1e-12)
    along = embeddings @ axis
    return np.stack([along, np.linalg.norm(embeddings - along[:, None] * axis, axis=1)], 1)


def _rings(axes: Axes, views: Views) -> None:
    points = ring_points(views["embeddings"], views["labels"])
    _scatter(axes, points, views["labels"])
    for radius in views["radii"]:
        axes.add_patch(Circle((0, 0), radius, fill=False, color="0.4", linestyle="--"))
    reach = 1.05 * max([np.hypot(*points.T).max(), *views["radii"], 1e-6])
    axes.plot(0, 0, "+", color="0.4")
    axes.set(
        xlim=(-reach, reach),
        ylim=(-0.05 * reach, 1.4 * reach),
        aspect=1,
        xticks=[-reach / 2, 0, reach / 2],
    )
    axes.xaxis.set_major_formatter("{x:.2g}")


def _plane(name: str, **limits: Any) -> Callable[[Axes, Views], None]:
    def draw(axes: Axes, views: Views) -> None:
        axes.figure.colorbar(axes.imshow(views[name], cmap="gray", **limits), shrink=0.7)

    return draw


def _mosaic(axes: Axes, images: NDArray[Any]) -> None:
    pairs = np.resize(images, (2, 2, *images.shape[1:]))
    axes.imshow(np.vstack([np.hstack(list(pair)) for pair in pairs]).clip(0, 1))


def _artifacts(axes: Axes, views: Views) -> None:
    sizes = np.abs(views["fakes"] - views["compressed"])
    _mosaic(axes, sizes / max(np.percentile(sizes, 99), 1e-12))


_PLOTS: dict[str, tuple[str, Callable[[Axes, Views], None]]] = {
    "tsne": ("t-SNE", _tsne),
    "rings": ("norm and angle", _rings),
    "gains": ("compression map", _plane("gains", vmax=1)),
    "mean_artifact": ("mean artifact", _plane("mean_artifact")),
    "fakes": ("fakes", lambda axes, views: _mosaic(axes, views["fakes"])),
    "artifacts": ("artifacts, brightened", _artifacts),
    "compressed": ("without artifacts", lambda axes, views: _mosaic(axes, views["compressed"])),
}
