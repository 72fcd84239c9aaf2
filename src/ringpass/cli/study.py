"""Commands that make or run a study."""

import json
import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ringpass.common.parallel import available_cores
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
    overrides: Annotated[str, Option(hidden=True)] = "{}",  # from snakemake --config
) -> None:
    """Run one stage of the study in this folder, unless it is up to date."""
    from ringpass.pipeline.dvc_process import dvc_is_forcing, use_copied_source
    from ringpass.pipeline.job import run_stage
    from ringpass.pipeline.study import Study

    use_copied_source()
    study = Study(Path.cwd(), json.loads(overrides))
    run_stage(study, name, threads or available_cores(), force or dvc_is_forcing())


def track() -> None:
    """Copy the finished experiments' results into MLflow, wherever it lacks them."""
    from ringpass.pipeline.study import Study
    from ringpass.pipeline.tracking import track_study

    print(f"MLflow holds all {track_study(Study(Path.cwd()))} finished experiments")
