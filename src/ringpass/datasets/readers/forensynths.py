"""ForenSynths: `train|val/<category>/0_real|1_fake` and `test/<generator>[/<category>]/...`."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ringpass.datasets.readers.class_folders import label_named, split_named, unlabelled
from ringpass.datasets.readers.tree import DEFAULT_DOMAIN, Entry, Folder, Reading, Tree, stem

_CATEGORIES = {
    "airplane", "bicycle", "bird", "boat", "bottle", "bus", "car", "cat", "chair", "cow",
    "diningtable", "dog", "horse", "motorbike", "person", "pottedplant", "sheep", "sofa", "train",
    "tvmonitor",
}  # fmt: skip
_WITH_CATEGORIES = {
    "cyclegan": {"apple", "horse", "orange", "summer", "winter", "zebra"},
    "progan": _CATEGORIES,
    "stylegan": {"bedroom", "car", "cat"},
    "stylegan2": {"car", "cat", "church", "horse"},
}
_GENERATORS = {
    *_WITH_CATEGORIES,
    "biggan", "crn", "deepfake", "gaugan", "imle", "san", "seeingdark", "stargan",
    "whichfaceisreal",
}  # fmt: skip
_ARCHIVE = re.compile(r"^(progan|cnn_synth)_", re.IGNORECASE)  # as in `progan_val`


class _Place(NamedTuple):
    split: str
    domain: Folder
    official: bool


def claims(tree: Tree) -> list[Folder]:
    """One generator's name, or a few words like `cat`, could be anyone's."""
    found = {
        folder: place
        for folder, _, place in _places(tree)
        if place.official and folder[-1] in ("0_real", "1_fake")
    }
    places = set(found.values())
    least = 2 if any(place.split == "test" for place in places) else 4
    return list(found) if len(places) >= least else []


def read(tree: Tree) -> Reading:
    for folder, label, place in _places(tree):
        domain = "/".join(place.domain) or DEFAULT_DOMAIN
        # Numbers restart in every folder, but CycleGAN's zebras are made from the real horses.
        scope = "cyclegan" if place.domain[:1] == ("cyclegan",) else domain
        for path in tree.folders[folder]:
            group = f"{scope}/{place.split}/{unlabelled(stem(path))}"
            yield Entry(path, label, place.split, group, domain)


def _places(tree: Tree) -> Iterator[tuple[Folder, int, _Place]]:
    # The level above the root counts only if the root itself is one of the dataset's.
    is_inside = not (_GENERATORS | _CATEGORIES).isdisjoint(tree.above[1:])
    above = tree.above if is_inside else tree.above[-1:]
    for folder in tree.folders:
        if folder and (label := label_named(folder[-1])) is not None:
            yield folder, label, _place(above + folder[:-1])


def _place(names: Folder) -> _Place:
    split, top, names = _cut_at_split(names)
    *_, parent, last = ("", "", *names)
    is_test = split in (None, "test")
    if last in _GENERATORS:
        return _Place(split or "test", (last,), is_test)
    if parent in _WITH_CATEGORIES:
        official = last in _WITH_CATEGORIES[parent] and (is_test or parent == "progan")
        return _Place(split or "test", (parent, last), official)
    if last in _CATEGORIES and (split != "test" or top.startswith("progan")):
        return _Place(split or "train", ("progan", last), split is None or len(names) == 1)
    if split and not is_test:
        return _Place(split, ("progan", *names), False)
    return _Place("test", names if split else names[-1:], False)


def _cut_at_split(names: Folder) -> tuple[str | None, str, Folder]:
    """The split, its folder and the levels below. The innermost, since any folders may wrap it."""
    for depth in reversed(range(len(names))):
        is_vehicle = names[depth:] == ("train",)
        if not is_vehicle and (split := split_named(_ARCHIVE.sub("", names[depth]))):
            return split, names[depth], names[depth + 1 :]
    return None, "", names
