"""Commands that work on files, with no study."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ringpass.common.errors import RingpassError
from ringpass.common.process import keep_freed_memory
from ringpass.datasets.layouts import LAYOUTS

Paths = Annotated[list[Path], Argument(metavar="PATH...", help="Images, videos or folders.")]


def index(
    path: Annotated[Path, Argument(help="A dataset's folder, or a CSV file of path and label.")],
    out: Annotated[Path, Option(help="The Parquet file to write.", dir_okay=False)],
    layout: Annotated[str, Option(help=f"One of {', '.join(LAYOUTS)}.")] = "auto",
) -> None:
    """Write a dataset's manifest: path, label, split, group and domain."""
    from ringpass.common.settings import validate
    from ringpass.datasets.list_files import is_table
    from ringpass.datasets.listing import list_folder, list_table
    from ringpass.datasets.manifest import build_manifest, describe_manifest
    from ringpass.datasets.settings import IndexSettings
    from ringpass.datasets.tables import write_table

    _require_suffix(out, ".parquet")
    table = path.name if is_table(path) and not path.is_dir() else None
    settings = validate(IndexSettings, {"layout": layout, "csv": table})
    folder = (path.parent if table else path).resolve()
    listing = list_table(path) if table else list_folder(path)
    manifest, left_out = build_manifest(listing, settings, folder)
    paths = manifest["path"]
    write_table(manifest.assign(path=paths.where(paths.str[0] == "/", f"{folder}/" + paths)), out)
    print(describe_manifest(manifest, left_out))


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


def _require_suffix(out: Path, *suffixes: str, option: str = "--out") -> None:
    """So that a slip in the arguments cannot overwrite a picture."""
    if out.suffix.lower() not in suffixes:
        raise RingpassError(f"{option}: {out} should end in {' or '.join(suffixes)}")
