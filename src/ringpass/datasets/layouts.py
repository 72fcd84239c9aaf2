"""Layout readers: the only code that knows a dataset's folders.

A reader takes the relative paths of a folder's media files and describes those that it can label.
"""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from ringpass.common.errors import RingpassError

REAL, FAKE = 0, 1
CLASS_NAMES = ("real", "fake")
DEFAULT_DOMAIN = "default"

# `nature` and `ai` are also ordinary category names, so they count only where no other label does.
_LABEL_FOLDERS = (
    {"real": REAL, "0_real": REAL, "fake": FAKE, "1_fake": FAKE},
    {"nature": REAL, "ai": FAKE},
)
_SPLIT_FOLDERS = {
    "train": "train", "training": "train", "val": "val", "valid": "val", "validation": "val",
    "test": "test", "testing": "test",
}  # fmt: skip
_LABEL_SUFFIX = re.compile(r"[_-](fake|real)$", re.IGNORECASE)


class Entry(NamedTuple):
    path: str
    label: int
    split: str | None  # None where the layout gives none
    group: str
    domain: str


class _Place(NamedTuple):
    """What a folder's path says."""

    label: int
    split: str | None
    above: list[str]  # its other levels, above and below the class level
    below: list[str]


def class_folders(paths: Sequence[str], least_sources: float = 3) -> list[Entry]:
    """`[split/][domain/]real|fake/[domain/][source/]file`.

    Below a class, the first level at which the reals have `least_sources` folders names sources:
    people, or videos cut into frames. Each is a group. Without one, a file's name is its group.
    """
    folders = {tuple(path.split("/")[:-1]) for path in paths}
    children = defaultdict(set)
    for folder in folders:
        for depth, name in enumerate(folder):
            children[folder[:depth]].add(name.lower())
    places = {folder: place for folder in folders if (place := _describe_folder(folder, children))}
    source_levels = _source_levels(list(places.values()), least_sources)

    entries = []
    for path in paths:
        *parts, name = path.split("/")
        if (place := places.get(tuple(parts))) is None:
            continue
        level = min(source_levels[place.label], len(place.below))
        source = _LABEL_SUFFIX.sub("", [*place.below, name.rpartition(".")[0]][level])
        # Numbering often restarts in each given split, so a name means one source only within it.
        group = f"{place.split}/{source}" if place.split else source
        domain = "/".join(place.above + place.below[:level]) or DEFAULT_DOMAIN
        entries.append(Entry(path, place.label, place.split, group, domain))
    return entries


LAYOUTS: dict[str, Callable[[Sequence[str]], list[Entry]]] = {
    "class-folders": class_folders,
    "class-then-source": partial(class_folders, least_sources=1),
    "class-then-domain": partial(class_folders, least_sources=math.inf),
}


def read_layout(paths: Sequence[str], layout: str) -> list[Entry]:
    """With `auto`, by the first reader that can label any of the files."""
    for reader in LAYOUTS.values() if layout == "auto" else [LAYOUTS[layout]]:
        if entries := reader(paths):
            return entries
    raise RingpassError(
        "no image or video is in folders named real and fake, 0_real and 1_fake, or nature and ai"
    )


def _source_levels(places: list[_Place], least_sources: float) -> tuple[int, int]:
    """For each class, which level below it names the source."""
    reals, fakes = ([p.below for p in places if p.label == label] for label in (REAL, FAKE))
    deepest = max((len(place.below) for place in places), default=0)
    for level in range(deepest):
        if len({below[level] for below in reals if len(below) > level}) >= least_sources:
            # Fakes that lie deeper than the reals are sorted by method first.
            extra = min(map(len, fakes), default=0) - min(map(len, reals))
            return level, level + max(extra, 0)
    return deepest, deepest


def _describe_folder(
    folder: tuple[str, ...], children: dict[tuple[str, ...], set[str]]
) -> _Place | None:
    names = [name.lower() for name in folder]
    for labels in _LABEL_FOLDERS:
        if class_levels := [depth for depth, name in enumerate(names) if name in labels]:
            break
    else:
        return None
    if len({labels[names[depth]] for depth in class_levels}) > 1:
        raise RingpassError(f"{'/'.join(folder)} is named both real and fake: rename one level")

    split_level = next(
        (
            depth
            for depth, name in enumerate(names)
            if name in _SPLIT_FOLDERS and _are_splits(children[folder[:depth]])
        ),
        None,
    )
    others = [depth for depth in range(len(folder)) if depth not in (split_level, *class_levels)]
    return _Place(
        labels[names[class_levels[0]]],
        None if split_level is None else _SPLIT_FOLDERS[names[split_level]],
        [folder[depth] for depth in others if depth < class_levels[0]],
        [folder[depth] for depth in others if depth > class_levels[0]],
    )


def _are_splits(siblings: set[str]) -> bool:
    """`train` alone among `cat` and `horse` is the vehicle."""
    splits = siblings & _SPLIT_FOLDERS.keys()
    return splits != {"train"} or splits == siblings
