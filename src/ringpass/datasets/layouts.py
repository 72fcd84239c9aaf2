"""Layout readers: the only code that knows a dataset's folders.

A reader takes the relative paths of a folder's media files and describes those that it can label.
"""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import NamedTuple

from ringpass.common.errors import RingpassError
from ringpass.datasets.labels import FAKE, REAL

DEFAULT_DOMAIN = "default"

# `nature` and `ai` are also ordinary category names, so they count only where no other label does.
_LABEL_FOLDERS = (
    {"real": REAL, "0_real": REAL, "fake": FAKE, "1_fake": FAKE},
    {"nature": REAL, "ai": FAKE},
)
_SPLIT_FOLDER = re.compile(
    r"(?:(?P<train>train(?:ing)?)|(?P<val>val|valid|validation|dev)|(?P<test>test(?:ing)?|eval))"
    r"(?:[ _-]?(?:set|data|split|images|videos))?"
)
_LABEL_IN_NAME = re.compile(r"^(fake|real)[_-]|[_-](fake|real)$", re.IGNORECASE)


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
    above: tuple[str, ...]  # its other levels, above and below the class level
    below: tuple[str, ...]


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
    sources = _real_sources(places.values(), least_sources)

    entries = []
    for path in paths:
        *parts, name = path.split("/")
        if (place := places.get(tuple(parts))) is None:
            continue
        names = [_LABEL_IN_NAME.sub("", part) for part in (*place.below, name.rpartition(".")[0])]
        level = len(place.below)
        if sources and place.below:
            # Failing a real source's name, the innermost folder keeps a video's frames together.
            level = next((n for n in range(level) if names[n] in sources), level - 1)
        # Numbering often restarts in each given split, so a name means one source only within it.
        group = f"{place.split}/{names[level]}" if place.split else names[level]
        domain = "/".join(place.above + place.below[:level]) or DEFAULT_DOMAIN
        entries.append(Entry(path, place.label, place.split, group, domain))
    return entries


LAYOUTS: dict[str, Callable[[Sequence[str]], list[Entry]]] = {
    "auto": class_folders,
    "class-then-source": partial(class_folders, least_sources=1),
    "class-then-domain": partial(class_folders, least_sources=math.inf),
}


def read_layout(paths: Sequence[str], layout: str) -> list[Entry]:
    entries = LAYOUTS[layout](paths)
    if not entries:
        raise RingpassError(
            "found no media in folders named real and fake, 0_real and 1_fake, or nature and ai"
        )
    unsplit = [entry.path for entry in entries if entry.split is None]
    if 0 < len(unsplit) < len(entries):  # it may be held-out data, which must not be trained on
        raise RingpassError(
            f"{unsplit[0]} is in no split, but other files are: put it under train, val or test"
        )
    return entries


def _real_sources(places: Iterable[_Place], least: float) -> set[str]:
    levels: dict[tuple[str, ...], dict[int, set[str]]] = defaultdict(lambda: defaultdict(set))
    for place in places:
        for level, name in enumerate(place.below if place.label == REAL else ()):
            levels[place.above][level].add(_LABEL_IN_NAME.sub("", name))
    return set().union(
        *(next((n for n in names.values() if len(n) >= least), ()) for names in levels.values())
    )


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

    splits = (
        (depth, match.lastgroup)
        for depth, name in enumerate(names)
        if (match := _SPLIT_FOLDER.fullmatch(name)) and not _is_category(children[folder[:depth]])
    )
    split_level, split = next(splits, (None, None))
    others = [depth for depth in range(len(folder)) if depth not in (split_level, *class_levels)]
    return _Place(
        labels[names[class_levels[0]]],
        split,
        tuple(folder[depth] for depth in others if depth < class_levels[0]),
        tuple(folder[depth] for depth in others if depth > class_levels[0]),
    )


def _is_category(siblings: set[str]) -> bool:
    """`train` alone among `car`, `cat` and `horse` is the vehicle."""
    return len(siblings) > 3 and set(filter(_SPLIT_FOLDER.fullmatch, siblings)) == {"train"}
