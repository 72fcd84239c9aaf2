"""FaceForensics++: `original_sequences/youtube/c23/videos/000.mp4` and
`manipulated_sequences/<method>/c23/videos/000_003.mp4`, split by the official lists of pairs."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from ringpass.common.errors import RingpassError
from ringpass.common.files import read_json
from ringpass.datasets.labels import FAKE, REAL
from ringpass.datasets.readers.tree import Entry, Folder, Reading, Skip, Tree, videos_or_frames
from ringpass.media.kinds import is_video

SPLITS_URL = (
    "https://raw.githubusercontent.com/ondyari/FaceForensics/"
    "e452f055b6eefee41289f9f4cf62718057688c5e/dataset/splits"
)
SPLITS_SHA256 = {
    "train": "e59386911255e6fb0a79a7808ec2210536b8c0474268342694c4bca766d1b347",
    "val": "b48cc511f66938e05356aaa9c67e150b1e3638c355db3d745225b0022884b36e",
    "test": "886f5a0da623c25820692e0d8dc33d197ddb1db527a7f1cfcb9bcbca60fe4f40",
}

_TOPS = {"original_sequences", "manipulated_sequences"}
_KEPT_OUT = {
    "masks": "a mask",
    **dict.fromkeys(("actors", "DeepFakeDetection"), "of DFD, which the splits do not cover"),
}
# Early copies have no `youtube` level. A clip is a video, or a folder of its extracted frames.
_CLIP = re.compile(
    r"(?P<folder>(?:.*/)?"
    r"(?:original_sequences(?:/youtube)?|manipulated_sequences/(?P<method>[^/]+))"
    r"/(?P<compression>raw|c\d+)(?:/videos|/images|/frames)?)"
    r"/(?P<name>\d+(?(method)_\d+))(?:/[^/]+)?\.\w+"
)


class _Clip(NamedTuple):
    path: str
    folder: str
    method: str | None  # None for a real
    compression: str
    ids: tuple[str, ...]  # of the videos that it is made from


def claims(tree: Tree) -> list[Folder]:
    return [folder for folder in tree.folders if not _TOPS.isdisjoint(folder)]


def read(tree: Tree) -> Reading:
    found = {}
    for folder in claims(tree):
        inner = folder[max(n for n, name in enumerate(folder) if name in _TOPS) :]
        reason = next((_KEPT_OUT[name] for name in inner if name in _KEPT_OUT), None)
        for path in tree.folders[folder]:
            if reason:
                yield Skip(path, reason)
            elif match := _CLIP.fullmatch(path):
                place, method, compression, name = match.groups()
                found[path] = _Clip(path, place, method, compression, tuple(name.split("_")))
    paths, frames = videos_or_frames(found)
    yield from frames
    clips = [found[path] for path in paths]
    if not clips:
        return

    pairs = _read_pairs(tree) if tree.given_splits else {}
    clips += _absent([clip for clip in clips if is_video(clip.path)], pairs)
    split_of = {video: split for pair, split in pairs.items() for video in pair}
    group_of = _join({*pairs, *(clip.ids for clip in clips)}, split_of)
    several = len({clip.compression for clip in clips}) > 1
    for clip in clips:
        splits = {split_of.get(video) for video in clip.ids}
        if len(splits) > 1 or (tree.given_splits and None in splits):
            yield Skip(clip.path, "no one split lists its source videos")
            continue
        level = f"/{clip.compression}" if several else ""
        yield Entry(
            clip.path,
            FAKE if clip.method else REAL,
            splits.pop(),
            group_of[clip.ids[0]],
            (clip.method or "youtube") + level,
            f"youtube{level}" if clip.method and several else "",
        )


def _absent(videos: list[_Clip], pairs: Iterable[tuple[str, ...]]) -> Iterator[_Clip]:
    """What the lists name and each folder lacks. A folder that is not there lacks nothing."""
    present = {(clip.folder, clip.ids) for clip in videos}
    for folder, clip in {clip.folder: clip for clip in videos}.items():
        for a, b in pairs:
            for ids in ((a, b), (b, a)) if clip.method else ((a,), (b,)):
                if (folder, ids) not in present:
                    yield clip._replace(path=f"{folder}/{'_'.join(ids)}.mp4", ids=ids)


def _join(links: set[tuple[str, ...]], split_of: dict[str, str]) -> dict[str, str]:
    """Each video's group, named by the first of the videos that pairs and fakes link it to."""
    parent: dict[str, str] = {}

    def find(video: str) -> str:
        while parent.setdefault(video, video) != video:
            parent[video] = parent[parent[video]]  # keeps the chains short
            video = parent[video]
        return video

    for ids in links:
        roots = sorted(map(find, ids))
        if len({split_of.get(video) for video in ids}) == 1:
            parent[roots[-1]] = roots[0]
    return {video: find(video) for video in parent}


def _read_pairs(tree: Tree) -> dict[tuple[str, ...], str]:
    pairs: dict[tuple[str, ...], str] = {}
    split_of: dict[str, str] = {}
    for split in SPLITS_SHA256:
        path = min(tree.named(f"splits/{split}.json"), key=len, default=None)
        listed = tree.json(path) if path else read_json(_fetch(split))
        for pair in listed if isinstance(listed, list) else [listed]:
            match pair:
                case [str(), str()]:
                    pairs[tuple(pair)] = split
                case _:
                    raise RingpassError(f'{path}: {pair!r:.40} is not a pair like ["071", "054"]')
            for video in pair:
                if (first := split_of.setdefault(video, split)) != split:
                    raise RingpassError(f"video {video} is in both {first}.json and {split}.json")
    return pairs


def _fetch(split: str) -> Path:
    import pooch  # slow to import, and the settings import this module

    url, cache = f"{SPLITS_URL}/{split}.json", pooch.os_cache("ringpass") / "faceforensics"
    try:
        return Path(pooch.retrieve(url, SPLITS_SHA256[split], f"{split}.json", cache))
    except (OSError, ValueError) as error:
        cause = "it is not the official file" if isinstance(error, ValueError) else error
        raise RingpassError(
            f"splits/{split}.json is absent, and downloading it failed ({cause}). Get train.json, "
            "val.json and test.json from github.com/ondyari/FaceForensics, in dataset/splits, "
            "and put them in a folder named splits, beside original_sequences"
        ) from None
