"""Celeb-DF v1 and v2: three folders of videos, and a list of those for testing."""

import re
from pathlib import PurePosixPath

from ringpass.common.errors import RingpassError
from ringpass.datasets.labels import CLASS_NAMES, FAKE, REAL
from ringpass.datasets.list_files import read_text
from ringpass.datasets.readers.class_folders import class_levels
from ringpass.datasets.readers.tree import (
    Entry,
    Folder,
    Reading,
    Tree,
    levels,
    stem,
    videos_or_frames,
    within,
)
from ringpass.media.kinds import is_video

_LIST = "List_of_testing_videos.txt"
_LABELS = {"Celeb-real": REAL, "YouTube-real": REAL, "Celeb-synthesis": FAKE}
_DIGITS = {REAL: "1", FAKE: "0"}  # in the list, the reverse of ours
_CLIP = re.compile(rf"(?P<home>(?:.*/)?)(?P<kind>{'|'.join(_LABELS)})/.+")


def claims(tree: Tree) -> list[Folder]:
    """Not where someone has sorted its folders into real and fake."""
    labels = {f: _LABELS[name] for f in tree.folders for name in f if name in _LABELS}
    is_sorted = all(label in class_levels(folder).values() for folder, label in labels.items())
    return [] if is_sorted else list(labels)


def read(tree: Tree) -> Reading:
    found = {path: match for path in tree.media if (match := _CLIP.fullmatch(path))}
    paths, frames = videos_or_frames(found)
    yield from frames
    homes = sorted({found[path]["home"] for path in paths})
    if len(homes) > 1:  # v2 holds v1's videos, with another test list
        first, second = (home or "./" for home in homes[:2])
        raise RingpassError(f"{first} and {second} each hold a Celeb-DF: point at one of them")
    if not homes:
        return

    tested = _read_list(tree, homes[0]) if tree.given_splits else {}
    clips = {p: (found[p]["kind"], stem(p) if is_video(p) else levels(p)[-2]) for p in paths}
    present = set(clips.values())
    clips |= {homes[0] + path: clip for clip, path in tested.items() if clip not in present}
    path_of = {clip: path for path, clip in clips.items()}
    for path, (kind, name) in clips.items():
        split = "test" if (kind, name) in tested else "train"
        # `id0_id1_0003` is the video `id0_0003` with another face, and `id0` is a person.
        person, take = name.partition("_")[0], name.rpartition("_")[2]
        source = path_of.get(("Celeb-real", f"{person}_{take}"), "")
        yield Entry(path, _LABELS[kind], split, within(split, person), kind, source=source)


def _read_list(tree: Tree, home: str) -> dict[tuple[str, str], str]:
    """Each test video's path, by its folder and name."""
    near = [p for p in tree.named(_LIST) if levels(p)[:-1] == levels(home.rstrip("/"))]
    if not near:
        raise RingpassError(
            f"{home}{_LIST} is missing: put it there, or set `given_splits: false` to deal splits"
        )
    tested = {}
    for number, line in enumerate(read_text(tree.open(near[0])).splitlines(), 1):
        if not line.strip():
            continue
        digit, *rest = line.replace("\\", "/").split()
        path, where = PurePosixPath(" ".join(rest)), f"{near[0]}, line {number}"
        if (kind := next((name for name in path.parts if name in _LABELS), None)) is None:
            raise RingpassError(f"{where}: {line!r} is not like '1 YouTube-real/00170.mp4'")
        if digit != _DIGITS[label := _LABELS[kind]]:
            raise RingpassError(
                f"{where}: {path} is {CLASS_NAMES[label]}, which this list writes as "
                f"{_DIGITS[label]}, not {digit}"
            )
        tested[kind, path.stem] = str(path)
    if not tested:
        raise RingpassError(f"{near[0]} is empty: copy it again from the download")
    return tested
