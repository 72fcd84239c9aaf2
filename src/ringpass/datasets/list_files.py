"""The text files that name a dataset's media, and tables of path and label among them."""

import csv
import io
import os
import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from ringpass.common.errors import RingpassError

# A column's own name wins over its other names.
_COLUMNS = {
    "path": r"(file|image|img|video)_?(path|name)?|paths",
    "label": r"labels|class|is_?fake",
    "split": r"splits|set",
    "group": r"groups|group_?id",
    "domain": r"domains",
}
_LINES_ABOVE_HEADER = 20  # at most: a title, notes, or Excel's `sep=;`


class Row(NamedTuple):
    number: int  # as a spreadsheet shows it
    path: str
    label: str
    split: str | None  # None without such a column
    group: str | None
    domain: str | None


def is_table(path: Path | str) -> bool:
    return str(path).lower().endswith((".csv", ".tsv"))


def is_list(path: str) -> bool:
    return is_table(path) or path.lower().endswith((".json", ".txt"))


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise RingpassError(f"{path} cannot be read: {error.strerror}") from None
    except UnicodeDecodeError:
        raise RingpassError(f"{path.name} is not UTF-8: save it as UTF-8") from None


def read_rows(table: Path) -> Iterator[Row]:
    """The rows below the header. A file that has no header fails here, a bad row when reached."""
    text = read_text(table)
    for number, line in enumerate(islice(io.StringIO(text), _LINES_ABOVE_HEADER + 1)):
        for delimiter in ",;\t|":
            cells = next(csv.reader([line[:10_000]], delimiter=delimiter, skipinitialspace=True))
            header = [re.sub(r"[\s-]+", "_", cell.strip("# \t\xa0").lower()) for cell in cells]
            if _find(header, "path") and _find(header, "label"):
                return _rows(table.name, text, number, delimiter, header)
    raise RingpassError(f"{table.name} has no header row with the columns path and label")


def locate(root: Path, table: str, written: str) -> str:
    """A table's path as a listing spells it: from `root` if a walk finds it, else absolute."""
    base = f"{root}/"
    path = os.path.join(base + table.rpartition("/")[0], written.replace("\\", "/"))  # noqa: PTH118
    path = os.path.normpath(os.path.expanduser(written) if written[:2] == "~/" else path)  # noqa: PTH111
    if not path.startswith(base):  # it may still lead there through a link
        folder, _, name = path.rpartition("/")
        path = f"{_real_path(folder)}/{name}"
    return path.removeprefix(base) if "/." not in path[len(base) - 1 :] else path


def composed(path: str) -> str:
    """For comparing names: macOS may write an accent as a character of its own."""
    return unicodedata.normalize("NFC", path)


_real_path = lru_cache(1024)(os.path.realpath)


def _find(header: list[str], column: str) -> list[int]:
    own = [n for n, name in enumerate(header) if name == column]
    return own or [n for n, name in enumerate(header) if re.fullmatch(_COLUMNS[column], name)]


def _rows(name: str, text: str, skip: int, delimiter: str, header: list[str]) -> Iterator[Row]:
    found = {column: _find(header, column) for column in _COLUMNS}
    for column, places in found.items():
        if len(places) > 1:
            names = " and ".join(header[n] for n in places)
            raise RingpassError(f"{name}: {names} could each be the {column}: rename one")
    lines = islice(io.StringIO(text), skip, None)
    # Strictly, or a quote that is left open swallows the rows below it.
    rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    number = skip
    try:
        titles, number = [cell.strip() for cell in next(rows)], skip + 1
        for number, row in enumerate(rows, skip + 2):
            cells = [cell.strip() for cell in row]
            if not any(cells) or cells == titles:  # joining files repeats the header
                continue
            if any(cells[len(header) :]):
                raise RingpassError(
                    f"{name}, row {number}: has more cells than the header: "
                    f"put a cell that holds {delimiter!r} in quotes"
                )
            cells += [""] * (len(header) - len(cells))
            path, label, split, group, domain = (cells[n[0]] if n else None for n in found.values())
            yield Row(number, path or "", label or "", split, group, domain)
    except csv.Error as error:
        raise RingpassError(f"{name}, row {number + 1}: {error}: check its quotes") from None
