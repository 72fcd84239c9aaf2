"""Commands that read a labelled dataset, with no study."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from ringpass.cli.files import require_suffix
from ringpass.common.parallel import available_cores
from ringpass.datasets.layouts import LAYOUTS

if TYPE_CHECKING:
    from ringpass.datasets.listing import Listing
    from ringpass.datasets.settings import IndexSettings
    from ringpass.datasets.survey import Survey

Dataset = Annotated[Path, Argument(help="A dataset's folder, or a CSV file of path and label.")]
Layout = Annotated[str, Option(help=f"One of {', '.join(LAYOUTS)}.")]


def index(
    path: Dataset,
    out: Annotated[Path, Option(help="The Parquet file to write.", dir_okay=False)],
    layout: Layout = "auto",
) -> None:
    """Write a dataset's manifest: path, label, split, group and domain."""
    from ringpass.datasets.manifest import build_manifest, describe_manifest
    from ringpass.datasets.tables import write_table

    require_suffix(out, ".parquet")
    listing, settings, survey = _open(path, layout)
    manifest, left_out = build_manifest(listing, settings, survey.root)
    if manifest.attrs["dealt"]:  # only then is it worth decoding the files
        manifest, left_out = build_manifest(listing, settings, survey.root, survey)
    paths = manifest["path"]
    absolute = paths.where(paths.str[0] == "/", f"{survey.root}/" + paths)
    write_table(manifest.assign(path=absolute).drop(columns="family"), out)
    print(describe_manifest(manifest, left_out))


def audit(
    path: Dataset,
    layout: Layout = "auto",
    as_json: Annotated[bool, Option("--json", help="Print all of it, as JSON.")] = False,
) -> None:
    """Look for leaks between a dataset's splits, and for shortcuts to its labels."""
    from ringpass.common.process import claim_threads, keep_freed_memory
    from ringpass.datasets.manifest import build_manifest
    from ringpass.evaluation.audit import audit_dataset
    from ringpass.report.findings import describe_audit

    claim_threads(1)  # the cores go to files
    keep_freed_memory()
    listing, settings, survey = _open(path, layout)
    tables = build_manifest(listing, settings, survey.root, survey, auditing=True)
    result = audit_dataset(*tables, survey)
    print(json.dumps(result, indent=1) if as_json else describe_audit(result))


def _open(path: Path, layout: str) -> tuple["Listing", "IndexSettings", "Survey"]:
    from ringpass.common.settings import validate
    from ringpass.datasets.list_files import is_table
    from ringpass.datasets.listing import list_folder, list_table
    from ringpass.datasets.settings import IndexSettings
    from ringpass.datasets.survey import Survey

    table = path.name if is_table(path) and not path.is_dir() else None
    settings = validate(IndexSettings, {"layout": layout, "csv": table})
    survey = Survey((path.parent if table else path).resolve(), available_cores())
    return list_table(path) if table else list_folder(path), settings, survey
