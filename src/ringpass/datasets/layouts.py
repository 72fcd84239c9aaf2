"""Layout readers: the only code that knows a dataset's folders.

A reader takes the relative paths of a folder's media files and describes those that it can label.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

from ringpass.common.errors import RingpassError
from ringpass.media.kinds import is_video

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


def class_folders(paths: Sequence[str]) -> list[Entry]:
    """`[split/][domain/]real|fake/[source/]file`: the images in one source folder are a group."""
    return _read_class_folders(paths, domains_below=False)


def class_then_domain(paths: Sequence[str]) -> list[Entry]:
    """`[split/]real|fake/domain/file`: the folders below a class name generators or categories."""
    return _read_class_folders(paths, domains_below=True)


LAYOUTS: dict[str, Callable[[Sequence[str]], list[Entry]]] = {
    "class-folders": class_folders,
    "class-then-domain": class_then_domain,
}


def read_layout(paths: Sequence[str], layout: str) -> list[Entry]:
    """With `auto`, by the first reader that can label any of the files."""
    for reader in LAYOUTS.values() if layout == "auto" else [LAYOUTS[layout]]:
        if entries := reader(paths):
            return entries
    raise RingpassError(
        "no image or video is in folders named real and fake, 0_real and 1_fake, or nature and ai"
    )


def _read_class_folders(paths: Sequence[str], domains_below: bool) -> list[Entry]:
    folders = {tuple(path.split("/")[:-1]) for path in paths}
    children = defaultdict(set)
    for folder in folders:
        for depth, name in enumerate(folder):
            children[folder[:depth]].add(name.lower())
    places = {folder: _describe_folder(folder, children) for folder in folders}

    entries = []
    for path in paths:
        *parts, name = path.split("/")
        if (place := places[tuple(parts)]) is None:
            continue
        label, split, above, below = place
        if below and not domains_below and not is_video(name):
            source, domain = "/".join(_LABEL_SUFFIX.sub("", part) for part in below), above
        else:
            source, domain = _LABEL_SUFFIX.sub("", name.rpartition(".")[0]), above + below
        # Numbering often restarts in each given split, so a name means one source only within it.
        group = f"{split}/{source}" if split else source
        entries.append(Entry(path, label, split, group, "/".join(domain) or DEFAULT_DOMAIN))
    return entries


def _describe_folder(
    folder: tuple[str, ...], children: dict[tuple[str, ...], set[str]]
) -> tuple[int, str | None, list[str], list[str]] | None:
    """Its label, its split, and its other levels above and below the class level."""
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
    return (
        labels[names[class_levels[0]]],
        None if split_level is None else _SPLIT_FOLDERS[names[split_level]],
        [folder[depth] for depth in others if depth < class_levels[0]],
        [folder[depth] for depth in others if depth > class_levels[0]],
    )


def _are_splits(siblings: set[str]) -> bool:
    """`train` alone among `cat` and `horse` is the vehicle."""
    splits = siblings & _SPLIT_FOLDERS.keys()
    return splits != {"train"} or splits == siblings
