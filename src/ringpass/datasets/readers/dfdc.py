"""DFDC: training parts, each with a `metadata.json`, and test videos with a `labels.csv`."""

import re
from collections.abc import Iterator

from ringpass.common.errors import RingpassError
from ringpass.datasets.labels import FAKE, REAL
from ringpass.datasets.list_files import read_rows
from ringpass.datasets.readers.class_folders import split_named
from ringpass.datasets.readers.tree import Entry, Folder, Reading, Tree, levels, stem
from ringpass.datasets.readers.user_csv import label_of
from ringpass.media.kinds import is_video

_DOMAIN = "dfdc"
_LABELS = {"REAL": REAL, "FAKE": FAKE}
# Actors recur within a part, so whole parts are dealt where there are enough to meet the shares.
_LEAST_PARTS = 10


def claims(tree: Tree) -> list[Folder]:
    """By its folders' names or, since those are often changed, by what its lists hold."""
    found = [f for f in tree.folders if f and re.fullmatch(r"dfdc_train_part_\d+", f[-1])]
    for folder, path in _lists(tree).items():
        if not found and (held := _videos(tree, folder)) and _is_official(tree, path):
            found += {levels(video)[:-1] for video in held.values()}
    return found


def read(tree: Tree) -> Reading:
    entries = []
    for folder, path in _lists(tree).items():
        held = _videos(tree, folder)
        if not held and not _is_official(tree, path):  # someone's own file of that name
            tree.opened.discard(path)
            continue
        for entry in _read_list(tree, path):
            entries.append(
                entry._replace(path=held.get(entry.path, "/".join((*folder, entry.path))))
            )

    present = set(tree.media)
    train = [entry for entry in entries if entry.split == "train"]
    if len({_part(entry) for entry in train if entry.path in present}) < _LEAST_PARTS:
        return entries
    # A fake follows its original, in whichever part that lies.
    part_of = {e.group: _part(e) for e in sorted(train, key=lambda e: e.label == REAL)}
    return [e._replace(group=part_of[e.group]) if e.split == "train" else e for e in entries]


def _part(entry: Entry) -> str:
    return entry.path.rpartition("/")[0]


def _lists(tree: Tree) -> dict[Folder, str]:
    """The test set has both files, and there only `labels.csv` has this form."""
    return {levels(p)[:-1]: p for p in (*tree.named("metadata.json"), *tree.named("labels.csv"))}


def _videos(tree: Tree, folder: Folder) -> dict[str, str]:
    paths = tree.folders.get((*folder, "videos"), []) + tree.folders.get(folder, [])
    return {path.rpartition("/")[2]: path for path in paths if is_video(path)}


def _is_official(tree: Tree, path: str) -> bool:
    try:
        entries = list(_read_list(tree, path))
    except RingpassError:
        return False
    if path.lower().endswith(".json"):
        return bool(entries)
    # A user's own table may have the same name and columns.
    return bool(entries) and all(re.fullmatch(r"[a-z]{10}\.mp4", e.path) for e in entries)


def _read_list(tree: Tree, path: str) -> Iterator[Entry]:
    if path.lower().endswith(".csv"):
        is_val = split_named(("", *tree.above, *levels(path))[-2]) == "val"
        for row in read_rows(tree.open(path)):
            if row.split is not None or row.group is not None:
                raise RingpassError(f"{path} has columns that DFDC's lacks: use the layout csv")
            split = "val" if is_val else "test"
            yield Entry(row.path, label_of(row, path), split, stem(row.path), _DOMAIN)
        return
    videos = tree.json(path)
    for name, facts in videos.items() if isinstance(videos, dict) else [("its content", None)]:
        match facts:
            case {"label": str(label), **others} if label in _LABELS:
                original = stem(str(others.get("original") or name))
                yield Entry(name, _LABELS[label], "train", original, _DOMAIN)
            case _:
                raise RingpassError(f'{path}: {name} has no "label" of "REAL" or "FAKE"')
