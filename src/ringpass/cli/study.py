"""Commands that make or run a study."""

import json
import os
import re
import shlex
import signal
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ringpass.common.errors import RingpassError
from ringpass.common.parallel import available_cores
from ringpass.common.signals import end_with_parent, stop_on_signals
from ringpass.pipeline.new_study import create_study, profiles


def init(
    folder: Annotated[Path, Argument(metavar="DIR")],
    profile: Annotated[str, Option(help=f"One of {', '.join(profiles())}.")] = "demo",
    data: Annotated[Path | None, Option(help="The folder of your copy of the data.")] = None,
    all_real: Annotated[bool, Option("--all-real", help="Every file in it is real.")] = False,
) -> None:
    """Make a study folder, ready for DVC and Snakemake."""
    from ringpass.pipeline.plan import tell_of_absent_data, write_placeholders
    from ringpass.pipeline.study import Study

    create_study(folder, profile, data, all_real)
    write_placeholders(study := Study(folder))
    tell_of_absent_data(study)
    print(f"Made the study. Its settings are in {folder / 'params.yaml'}. To run it:")
    print(f"  cd {shlex.quote(str(folder))}\n  dvc repro    # or: snakemake --cores all")


def plan() -> None:
    """Check params.yaml and the data folders. This is DVC's first stage."""
    from ringpass.pipeline.dvc_process import use_copied_source
    from ringpass.pipeline.plan import write_plan
    from ringpass.pipeline.study import Study

    use_copied_source()
    study = Study(Path.cwd())
    write_plan(study)
    models = sum(name.startswith("train@") for name in study.needed)
    print(f"params.yaml is valid: {len(study.needed)} stages, {models} of them training")


def stage(
    name: Annotated[str, Argument(help="Such as train@bihpf.")],
    force: Annotated[
        bool, Option("--force", help="Redo it from the start, even if current.")
    ] = False,
    threads: Annotated[int | None, Option(min=1, show_default="all cores")] = None,
    part: Annotated[
        str | None, Option(metavar="2-of-8", help="Make only this share of a cache's shards.")
    ] = None,
    overrides: Annotated[str, Option(hidden=True)] = "{}",  # from snakemake --config
) -> None:
    """Run one stage of the study in this folder, unless it is up to date."""
    from ringpass.pipeline.dvc_process import dvc_is_forcing, use_copied_source
    from ringpass.pipeline.job import run_stage
    from ringpass.pipeline.study import Study

    use_copied_source()
    stop_on_signals()
    if "DVC_STAGE" in os.environ:  # DVC passes no signal on
        end_with_parent(signal.SIGTERM)
    study, share = Study(Path.cwd(), json.loads(overrides)), _parse_part(part) if part else None
    run_stage(study, name, threads or available_cores(), force or dvc_is_forcing(), share)


def _parse_part(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"(\d+)-of-(\d+)", text)
    if not found or not 1 <= int(found[1]) <= int(found[2]):
        raise RingpassError(f"--part: {text!r} should be like 2-of-8, counted from 1")
    return int(found[1]), int(found[2])


def track() -> None:
    """Copy the finished experiments' results into MLflow, wherever it lacks them."""
    from ringpass.pipeline.study import Study
    from ringpass.pipeline.tracking import track_study

    print(f"MLflow holds all {track_study(Study(Path.cwd()))} finished experiments")


def scratch(
    free: Annotated[bool, Option("--free", help="Delete what no run would take up.")] = False,
    free_all: Annotated[
        bool, Option("--free-all", help="Also delete checkpoints and shards that a run would.")
    ] = False,
) -> None:
    """Show, or free, the disk that unfinished stages take. A running one is never touched."""
    from tqdm import tqdm

    from ringpass.pipeline.scratch import RESUMABLE, STALE, sweep
    from ringpass.pipeline.study import Study

    states = (STALE, RESUMABLE) if free_all else (STALE,) if free else ()
    found = sweep(Study(Path.cwd()), states)
    size = partial(tqdm.format_sizeof, suffix="B")
    for own in found:
        state = own.state + (", freed" if own.freed else "")
        print(f"{size(own.size):>9}  {state:18}{own.stage}")
    kept, freed = (sum(own.size for own in found if own.freed == gone) for gone in (False, True))
    print(f"{size(kept)} of scratch space, {size(freed)} freed")
