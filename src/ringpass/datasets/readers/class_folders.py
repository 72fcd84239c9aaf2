"""Plain folders of real and fake files."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from ringpass.common.errors import RingpassError
from ringpass.datasets.labels import FAKE, REAL
from ringpass.datasets.readers.tree import DEFAULT_DOMAIN, Entry, Folder, Tree, stem, within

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


class _Place(NamedTuple):
    """What a folder's path says."""

    label: int
    split: str | None
    above: Folder  # its other levels, above and below the class level
    below: Folder


def read(tree: Tree, least_sources: float = 3) -> list[Entry]:
    """`[split/][domain/]real|fake/[domain/][source/]file`.

    Below a class, the first level at which the reals have `least_sources` folders names sources:
    people, or videos cut into frames. Each is a group. Without one, a file's name is its group.
    """
    children = defaultdict(set)
    for folder in tree.folders:
        for depth, name in enumerate(folder):
            children[folder[:depth]].add(name.lower())
    places = {f: place for f in tree.folders if (place := _describe_folder(f, children))}
    sources = _real_sources(places.values(), least_sources)

    entries = []
    for folder, place in places.items():
        names = list(map(unlabelled, place.below))
        level = len(names)
        if sources and names:
            # Failing a real source's name, the innermost folder keeps a video's frames together.
            level = next((n for n in range(level) if names[n] in sources), level - 1)
        domain = "/".join(place.above + place.below[:level]) or DEFAULT_DOMAIN
        for path in tree.folders[folder]:
            name = names[level] if level < len(names) else unlabelled(stem(path))
            # Numbering often restarts in each given split.
            entries.append(Entry(path, place.label, place.split, within(place.split, name), domain))
    return _with_sources(entries)


def read_reals(tree: Tree) -> list[Entry]:
    """Any folder of real files, read as if it were named `real`."""
    entries = read(Tree([f"real/{path}" for path in tree.media], []))
    return [entry._replace(path=entry.path.removeprefix("real/")) for entry in entries]


def _with_sources(entries: list[Entry]) -> list[Entry]:
    """`7_fake` was made from `7`, if there is only one. A fake `7` may share just a number."""
    reals = defaultdict(list)
    for entry in entries:
        if entry.label == REAL:
            reals[stem(entry.path)].append(entry.path)

    def source(name: str) -> str:
        found = reals.get(unlabelled(name), []) if unlabelled(name) != name else []
        return found[0] if len(found) == 1 else ""

    return [e._replace(source=source(stem(e.path))) if e.label == FAKE else e for e in entries]


def class_levels(folder: Folder) -> dict[int, int]:
    """The label of each level that names a class, by its depth."""
    for labels in _LABEL_FOLDERS:
        if found := {
            n: labels[name.lower()] for n, name in enumerate(folder) if name.lower() in labels
        }:
            return found
    return {}


def label_named(name: str) -> int | None:
    return _LABEL_FOLDERS[0].get(name.lower())


def split_named(name: str) -> str | None:
    match = _SPLIT_FOLDER.fullmatch(name.lower())
    return match.lastgroup if match else None


def unlabelled(name: str) -> str:
    return _LABEL_IN_NAME.sub("", name)


def _real_sources(places: Iterable[_Place], least: float) -> set[str]:
    levels: dict[Folder, dict[int, set[str]]] = defaultdict(lambda: defaultdict(set))
    for place in places:
        for level, name in enumerate(place.below if place.label == REAL else ()):
            levels[place.above][level].add(unlabelled(name))
    return set().union(
        *(next((n for n in names.values() if len(n) >= least), ()) for names in levels.values())
    )


def _describe_folder(folder: Folder, children: dict[Folder, set[str]]) -> _Place | None:
    if not (labels := class_levels(folder)):
        return None
    if len(set(labels.values())) > 1:
        raise RingpassError(f"{'/'.join(folder)} is named both real and fake: rename one level")

    splits = (
        (depth, split)
        for depth, name in enumerate(folder)
        if (split := split_named(name)) and not _is_category(children[folder[:depth]])
    )
    split_level, split = next(splits, (None, None))
    others = [depth for depth in range(len(folder)) if depth not in (split_level, *labels)]
    first = min(labels)
    return _Place(
        labels[first],
        split,
        tuple(folder[depth] for depth in others if depth < first),
        tuple(folder[depth] for depth in others if depth > first),
    )


def _is_category(siblings: set[str]) -> bool:
    """`train` alone among `car`, `cat` and `horse` is the vehicle."""
    return len(siblings) > 3 and set(filter(_SPLIT_FOLDER.fullmatch, siblings)) == {"train"}
