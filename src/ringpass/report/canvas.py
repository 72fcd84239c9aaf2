"""The look that all plots share."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from matplotlib import rc_context
from matplotlib.figure import Figure
from numpy.typing import NDArray

CLASS_COLORS = ("#0072b2", "#d55e00")
_LEGEND_ROWS = 10
_STYLE: Any = {
    "text.parse_math": False,  # a domain's name stays text
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
}


@contextmanager
def canvas(
    path: Path, rows: int = 1, columns: int = 1, width: float = 3.6
) -> Iterator[NDArray[Any]]:
    """Yield a grid of axes, then give them their legends and save them."""
    with rc_context(_STYLE):
        figure = Figure((width * columns, 3 * rows))
        if rows * columns > 1:
            figure.set_layout_engine("constrained")
        else:  # in half the time
            figure.subplots_adjust(0.18, 0.15, 0.97, 0.91)
        grid = figure.subplots(rows, columns, squeeze=False)
        yield grid
        for axes in grid.flat:
            if 0 < len(axes.get_legend_handles_labels()[0]) <= _LEGEND_ROWS:
                axes.legend(fontsize=8)
        figure.savefig(path, dpi=150)
