"""Commands that work on files, with no study."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ringpass.common.errors import RingpassError
from ringpass.common.process import keep_freed_memory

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


def require_suffix(out: Path, *suffixes: str, option: str = "--out") -> None:
    """So that a slip in the arguments cannot overwrite a picture."""
    if out.suffix.lower() not in suffixes:
        raise RingpassError(f"{option}: {out} should end in {' or '.join(suffixes)}")
