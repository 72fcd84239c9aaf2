"""Commands that work on files, with no study."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from ringpass.common.errors import RingpassError
from ringpass.common.process import keep_freed_memory, spin_briefly

if TYPE_CHECKING:
    import pandas as pd

Paths = Annotated[list[Path], Argument(metavar="PATH...", help="Images, videos or folders.")]


def faces(
    paths: Paths,
    out: Annotated[Path, Option(help="The folder to write.", file_okay=False)],
    frames: Annotated[int, Option(help="Frames per clip, spread over all of it.")] = 32,
    size: Annotated[int, Option(help="Side of a crop, in pixels.")] = 299,
    margin: Annotated[float, Option(help="Side of a crop over the face's longer edge.")] = 1.3,
) -> None:
    """Find, track and crop every face. Writes packed crops and faces.parquet."""
    import torch

    from ringpass.common.settings import validate
    from ringpass.datasets.packing import describe_outcomes
    from ringpass.faces.settings import FaceSettings
    from ringpass.pipeline.extract import extract_faces

    settings = validate(
        FaceSettings, {"frames": frames, "size": size, "margin": margin, "keep": "all"}
    )
    torch.set_num_threads(1)  # the cores go to files
    keep_freed_memory()
    print(describe_outcomes(extract_faces(paths, settings, out)))


def predict(
    model: Annotated[Path, Argument(help="A bundle, such as results/models/bihpf.")],
    paths: Paths,
    out: Annotated[Path | None, Option(help="The CSV file to write.", dir_okay=False)] = None,
) -> None:
    """Score images and videos: one row per file."""
    if out:
        require_suffix(out, ".csv")
    spin_briefly()
    from ringpass.common.files import replacing
    from ringpass.scoring.predict import load

    keep_freed_memory()
    table = load(model).predict(paths)
    if out is None:
        _print_table(table)
        return
    # `./` names the same file, and stops a spreadsheet from taking the name for a formula.
    table["path"] = table["path"].str.replace(r"^(?=[=+\-@\s])", "./", regex=True)
    with replacing(out) as partial:
        table.to_csv(partial, index=False)
    counts = table["verdict"].fillna(table["status"]).value_counts()
    print(f"{out}: {', '.join(f'{count} {kind}' for kind, count in counts.items())}")


def require_suffix(out: Path, suffix: str) -> None:
    """So that a slip in the arguments cannot overwrite a picture."""
    if out.suffix.lower() != suffix:
        raise RingpassError(f"--out: {out} should end in {suffix}")


def _print_table(rows: "pd.DataFrame") -> None:
    from rich.console import Console
    from rich.table import Column, Table

    console = Console(markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = 10_000  # one line per file, for grep
    table = Table(*(Column(name, overflow="fold") for name in rows.columns), box=None)
    scores = rows["p_fake"].map("{:.4f}".format, na_action="ignore").astype(object)
    for row in rows.assign(p_fake=scores).fillna("").itertuples(index=False):
        table.add_row(*row)
    console.print(table)
