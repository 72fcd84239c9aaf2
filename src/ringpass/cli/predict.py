"""The `predict` command, and its rows as a table, CSV or JSON."""

import json
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import TYPE_CHECKING, Annotated, Any, TextIO, cast

from typer import Argument, Option

from ringpass.cli.files import Paths, require_suffix
from ringpass.common.errors import RingpassError
from ringpass.common.files import replacing
from ringpass.common.process import importing, keep_freed_memory, spin_briefly
from ringpass.common.text import printable

if TYPE_CHECKING:
    import pandas as pd

    from ringpass.models.settings import Precision
    from ringpass.scoring.predict import Findings, Model

JSON_FORMAT = 1
_ROW = "{}  {:6}  {:7}  {:10}  {}"


def predict(
    model: Annotated[Path, Argument(help="A bundle, such as results/models/bihpf.")],
    paths: Paths,
    out: Annotated[
        Path | None, Option(help="A .csv or .json file to write.", dir_okay=False)
    ] = None,
    print_json: Annotated[bool, Option("--json", help="Print JSON, with the tracks.")] = False,
    page: Annotated[
        Path | None,
        Option(help="An .html file to write: frames, boxes, scores, spectra.", dir_okay=False),
    ] = None,
    precision: Annotated[
        str, Option(help="float32, as in evaluation; or bfloat16, float16 or auto.")
    ] = "float32",
) -> None:
    """Score images and videos: one row per file."""
    spin_briefly()
    if out:
        _require_writable(out, "--out", ".csv", ".json")
    if page:
        _require_writable(page, "--page", ".html")
    with importing():
        from ringpass.scoring.predict import load

    keep_freed_memory()
    loaded = load(model, precision=cast("Precision", precision))
    save_json = out is not None and out.suffix.lower() == ".json"
    findings = loaded.examine(paths) if print_json or save_json or page else None
    files = findings.files if findings else loaded.predict(paths)

    if out:
        with replacing(out) as partial, partial.open("w", encoding="utf-8", newline="") as file:
            if findings and save_json:
                _write_json(file, loaded, findings)
            else:
                _write_csv(file, files)
    if findings and page:
        from ringpass.report.verdicts import write_page

        write_page(page, loaded, findings)
    if findings and print_json:
        _write_json(sys.stdout, loaded, findings)
    elif out:
        counts = files["verdict"].fillna(files["status"]).value_counts()
        print(printable(f"{out}: {', '.join(f'{n} {kind}' for kind, n in counts.items())}"))
    else:
        _print_table(files)


def _require_writable(path: Path, option: str, *suffixes: str) -> None:
    """Before the scoring, which may take hours."""
    require_suffix(path, *suffixes, option=option)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        NamedTemporaryFile(dir=path.parent, prefix=f".{path.name}.", suffix=".partial").close()
    except OSError as error:
        reason = "its folder is a file" if isinstance(error, FileExistsError) else error.strerror
        raise RingpassError(f"{option}: {path} cannot be written: {reason}") from None


def _write_csv(file: TextIO, files: "pd.DataFrame") -> None:
    # `./` names the same file, and stops a spreadsheet from taking the name for a formula.
    paths = files["path"].str.replace(r"^(?=[=+\-@\s])", "./", regex=True)
    # With "\n" alone, a name that holds "\r" would go unquoted and start a new row.
    files.assign(path=paths).to_csv(file, index=False, lineterminator="\r\n")


def _write_json(file: TextIO, model: "Model", findings: "Findings") -> None:
    """A line for each file, so that the whole text is never in memory."""
    head = {
        "format": JSON_FORMAT,
        "model": str(model.bundle),
        "threshold": model.card.threshold,
        "precision": str(model.precision).removeprefix("torch."),
    }
    file.write(json.dumps(head).removesuffix("}") + ', "files": [')
    for number, record in enumerate(_records(findings)):
        file.write((",\n" if number else "\n") + json.dumps(record, allow_nan=False))
    file.write("\n]}\n")


def _records(findings: "Findings") -> Iterator[dict[str, Any]]:
    """By array slices, since a pandas call for each file adds up over a big folder."""
    files, tracks, crops = findings.files, findings.tracks.drop(columns="path"), findings.crops
    track_rows = tracks.itertuples(index=False)
    track_counts = tracks.index.value_counts().reindex(files.index, fill_value=0)
    ends = crops.index.searchsorted(range(len(files) + 1))
    frames, owners = crops["frame"].to_numpy(), crops["track"].to_numpy()
    rows = files.astype(object).where(files.notna() & (files != ""), None).itertuples(index=False)
    for number, (row, count) in enumerate(zip(rows, track_counts, strict=True)):
        own = slice(ends[number], ends[number + 1])
        found = [next(track_rows)._asdict() for _ in range(count)]
        for track in found:
            track["frames"] = sorted(set(frames[own][owners[own] == track["track"]].tolist()))
        yield row._asdict() | {"tracks": found}


def _print_table(files: "pd.DataFrame") -> None:
    """A line for each file. Rich's own tables are slow over a big folder."""
    from rich.cells import cell_len

    def shown(text: str) -> str:
        encoding = sys.stdout.encoding
        return printable(text).encode(encoding, "backslashreplace").decode(encoding)

    scores = files["p_fake"].map("{:.4f}".format, na_action="ignore").astype(object)
    rows = [files.columns, *files.assign(p_fake=scores).fillna("").itertuples(index=False)]
    width = max(cell_len(shown(path)) for path, *_ in rows)
    if sys.stdout.isatty():  # one long name must not make every line wrap
        width = min(width, shutil.get_terminal_size().columns - len(_ROW.format("", *rows[0][1:])))
    for row in rows:
        path, *others = map(shown, row)
        print(_ROW.format(path + " " * (width - cell_len(path)), *others).rstrip())
