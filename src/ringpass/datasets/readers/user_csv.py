"""A user's table of `path` and `label`, and optionally `split`, `group` and `domain`."""

import os
import re

from ringpass.common.errors import RingpassError
from ringpass.common.settings import suggest
from ringpass.datasets.labels import CLASS_NAMES
from ringpass.datasets.list_files import Row, composed, is_table, locate, read_rows
from ringpass.datasets.readers import class_folders
from ringpass.datasets.readers.class_folders import class_levels, label_named, split_named
from ringpass.datasets.readers.tree import (
    DEFAULT_DOMAIN,
    Entry,
    Reading,
    Tree,
    levels,
    shared_levels,
    within,
)
from ringpass.media.kinds import is_media


def tables(tree: Tree) -> dict[str, str | None]:
    """Each CSV file, and why it is no table of labels, or None if it is one."""
    faults: dict[str, str | None] = {}
    for path in filter(is_table, tree.lists):
        try:
            read_rows(tree.folder / path)
            faults[path] = None
        except RingpassError as error:
            faults[path] = str(error)
    return faults


def read(tree: Tree) -> Reading:
    table = _choose(tree)
    present = {*tree.media, *tree.elsewhere}
    rows = _checked_rows(tree, table, present)
    if present.isdisjoint(rows):
        first = f", such as {next(iter(rows))}" if rows else ""
        raise RingpassError(
            f"{table} names no image or video that is there{first}; "
            "a relative path starts from the table's own folder"
        )
    labels = {path: label_of(row, table) for path, row in rows.items()}
    _refuse_reversed_digits(table, rows, labels)
    implied = _implied({path: labels[path] for path in rows if path in present})
    for path, row in rows.items():
        other = implied.get(path) or Entry(path, labels[path], None, path, DEFAULT_DOMAIN)
        split = row.split or other.split
        group = row.group or within(split, other.group.removeprefix(f"{other.split}/"))
        domain = other.domain if row.domain is None else row.domain or DEFAULT_DOMAIN
        yield Entry(path, labels[path], split, group, domain, source=other.source)


def label_of(row: Row, table: str) -> int:
    if digit := re.fullmatch(r"([01])([.,]0+)?([eE][+-]0+)?", row.label):
        return int(digit[1])
    if (label := label_named(row.label)) is None:
        raise _bad(table, row, f"the label {row.label!r} is not real, fake, 0 (real) or 1 (fake)")
    return label


def _choose(tree: Tree) -> str:
    if tree.csv:
        if (path := os.path.normpath(tree.csv)) not in tree.lists:
            remedy = suggest(path, filter(is_table, tree.lists))
            raise RingpassError(f"csv: the dataset's folder has no {path}; {remedy}")
        return path
    faults = tables(tree)
    match [path for path, fault in faults.items() if not fault]:
        case [only]:
            return only
        case []:
            raise RingpassError(next(iter(faults.values()), "it holds no CSV file"))
        case several:
            raise RingpassError(
                f"{several[0]} and {several[1]} both list files and labels: name one, as the "
                "path to index or with `csv` in params.yaml, or use the layout class-folders"
            )


def _checked_rows(tree: Tree, table: str, present: set[str]) -> dict[str, Row]:
    on_disk = {composed(path): path for path in present if not path.isascii()}
    rows: dict[str, Row] = {}
    groups: dict[str, Row] = {}
    for row in read_rows(tree.open(table)):
        if not row.path:
            raise _bad(table, row, "has no path")
        if not is_media(row.path):
            raise _bad(table, row, f"{row.path!r} is not an image or video by its extension")
        split = split_named(row.split or "")
        if tree.given_splits and row.split and not split:
            raise _bad(table, row, f"the split {row.split!r} is not train, val or test")
        row = row._replace(split=split if tree.given_splits else None)
        path = locate(tree.folder, table, row.path)
        first = rows.setdefault(path if path in present else on_disk.get(composed(path), path), row)
        if first[3:] != row[3:] or label_of(first, table) != label_of(row, table):
            raise _bad(table, row, f"says otherwise of {row.path} than row {first.number}")
        first = groups.setdefault(row.group, row) if row.group else row
        if first.split != row.split and not tree.auditing:
            raise _bad(
                table,
                row,
                f"group {row.group!r} is in {row.split}, and in {first.split} in row "
                f"{first.number}: keep it in one split, or set `given_splits: false`",
            )
    blank = [row for row in rows.values() if not row.split]
    if 0 < len(blank) < len(rows):
        raise _bad(table, blank[0], "has no split, but other rows have: write train, val or test")
    return rows


def _refuse_reversed_digits(table: str, rows: dict[str, Row], labels: dict[str, int]) -> None:
    """Many published tables write 1 for real. A few rows that differ are corrections."""
    agree, differ = 0, []
    for path, row in rows.items():
        if row.label[0].isdigit() and (folder := class_levels(levels(path)[:-1])):
            if folder[max(folder)] == labels[path]:
                agree += 1
            else:
                differ.append(path)
    if len(differ) > agree and len({labels[path] for path in differ}) > 1:
        row, name = rows[differ[0]], CLASS_NAMES[labels[differ[0]]]
        raise _bad(
            table,
            row,
            f"{row.label} means {name}, against the folder of {row.path}, and so in most rows: "
            "write real and fake in place of the digits",
        )


def _implied(labels: dict[str, int]) -> dict[str, Entry]:
    """What the folders would say, were each file in a class folder. It fills absent columns."""
    shared = len(shared_levels([levels(path)[:-1] for path in labels]))
    paths: dict[str, str] = {}
    for path, label in labels.items():
        *folder, name = path.split("/")[shared:]
        for depth in (found := class_levels(tuple(folder))):
            folder[depth] = CLASS_NAMES[label]
        # Two paths may come out alike here, so the extension gives way to a serial number.
        name = f"{name.rpartition('.')[0]}.{len(paths)}"
        paths["/".join(filter(None, ("" if found else CLASS_NAMES[label], *folder, name)))] = path
    entries = class_folders.read(Tree(list(paths), []))
    return {paths[e.path]: e._replace(source=paths.get(e.source, "")) for e in entries}


def _bad(table: str, row: Row, cause: str) -> RingpassError:
    return RingpassError(f"{table}, row {row.number}: {cause}")
