"""The layouts by name, and recognising one.

To add a layout, write its `read` and `claims` here and give them a line in `LAYOUTS`. A reader that
outgrows this file moves to `readers/`.
"""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from ringpass.common.errors import RingpassError
from ringpass.datasets.readers import (
    celeb_df,
    class_folders,
    dfdc,
    faceforensics,
    forensynths,
    genimage,
    synthbuster,
    universalfakedetect,
    user_csv,
)
from ringpass.datasets.readers.class_folders import class_levels, split_named
from ringpass.datasets.readers.tree import Entry, Folder, Reading, Skip, Tree, shared_levels

AUTO, PLAIN, CSV = "auto", "class-folders", "csv"
_CLASSES = "folders named real and fake, 0_real and 1_fake, or nature and ai"


class Layout(NamedTuple):
    read: Callable[[Tree], Reading]
    claims: Callable[[Tree], list[Folder]] = lambda _: []  # the folders that `auto` knows it by
    expects: str = _CLASSES  # ends "found no media in"
    otherwise: str = "in no class folder"  # why any other media file is left out


LAYOUTS = {
    AUTO: Layout(class_folders.read),
    PLAIN: Layout(class_folders.read),
    "class-then-source": Layout(partial(class_folders.read, least_sources=1)),
    "class-then-domain": Layout(partial(class_folders.read, least_sources=math.inf)),
    "faceforensics": Layout(
        faceforensics.read,
        faceforensics.claims,
        "original_sequences/youtube/<compression> or manipulated_sequences/<method>/<compression>",
        "not named as FaceForensics++ names its videos",
    ),
    "celeb-df": Layout(
        celeb_df.read, celeb_df.claims, "Celeb-real, YouTube-real or Celeb-synthesis"
    ),
    "dfdc": Layout(
        dfdc.read,
        dfdc.claims,
        "a folder whose metadata.json or labels.csv names them",
        "in no metadata.json or labels.csv",
    ),
    "forensynths": Layout(forensynths.read, forensynths.claims, "folders named 0_real and 1_fake"),
    "genimage": Layout(genimage.read, genimage.claims, "train or val, under ai and nature"),
    "universalfakedetect": Layout(
        universalfakedetect.read, universalfakedetect.claims, "<name>/0_real or <name>/1_fake"
    ),
    "synthbuster": Layout(
        synthbuster.read,
        synthbuster.claims,
        "folders such as dalle2 and real_RAISE_1k",
        "in none of Synthbuster's folders",
    ),
    "reals": Layout(class_folders.read_reals),
    CSV: Layout(user_csv.read, otherwise="not in the CSV file"),
}


def read_layout(tree: Tree, name: str) -> tuple[str, list[Entry], dict[str, str]]:
    """The layout that was used, its entries, and its reasons for leaving files out."""
    reasons: dict[str, str] = {}
    if name == AUTO:
        name, reasons = _recognise(tree)
        tree.opened.clear()
    layout = LAYOUTS[name]
    reading = list(layout.read(tree))
    reasons = dict.fromkeys(tree.media, layout.otherwise) | reasons
    reasons.update(item for item in reading if isinstance(item, Skip))
    entries = [item for item in reading if isinstance(item, Entry)]
    if {*tree.media, *tree.elsewhere}.isdisjoint(entry.path for entry in entries):
        example = "".join(f"; left out, {reasons[path]}: {path}" for path in tree.media[:1])
        if name == PLAIN:
            example += ". If all are real, the layout is `reals`, which `init --all-real` sets"
        raise RingpassError(f"the layout {name} found no media in {layout.expects}{example}")
    return name, entries, reasons


def _recognise(tree: Tree) -> tuple[str, dict[str, str]]:
    """The layout, and why each CSV file was passed over."""
    if tree.csv:
        return CSV, {}
    plain = [folder for folder in tree.folders if class_levels(folder)]
    found = {name: own for name, layout in LAYOUTS.items() if (own := layout.claims(tree))}
    if len(found) == 1:
        [(name, own)] = found.items()
        wrapping = len(shared_levels(tree.folders))  # it may be called `ai`
        if not (others := [f for f in set(plain) - set(own) if class_levels(f[wrapping:])]):
            return name, {}
        if not set(own) <= set(plain) or _stands_apart(own, others):
            found[PLAIN] = others
    if len(found) > 1:
        places = " and ".join(
            f"{name} (in {'/'.join(min(own)) or '.'})" for name, own in found.items()
        )
        raise RingpassError(
            f"it holds more than one dataset, {places}: point at one of them, "
            "choose one with `include`, or name the layout"
        )

    faults = user_csv.tables(tree)
    usable = sum(fault is None for fault in faults.values())
    # Sets that are sorted into splits and classes often come with a table for each split.
    is_sorted = all(any(map(split_named, folder)) for folder in plain)
    if (faults and not plain) or usable == 1 or (usable and not is_sorted):
        return CSV, {}
    return PLAIN, {
        path: f"not read: {fault or 'name it with `csv`'}" for path, fault in faults.items()
    }


def _stands_apart(own: list[Folder], others: list[Folder]) -> bool:
    """Whether known class folders are a dataset beside the others, or only share some names."""
    home, shared = shared_levels(own), shared_levels(own + others)
    return len(own) >= 8 and len(home) > len(shared) and not split_named(home[len(shared)])
