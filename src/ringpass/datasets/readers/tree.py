"""What a reader is given, and what it gives back."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import takewhile
from pathlib import Path
from typing import Any, NamedTuple

from ringpass.common.errors import RingpassError
from ringpass.datasets.list_files import read_text
from ringpass.media.kinds import is_video

DEFAULT_DOMAIN = "default"
Folder = tuple[str, ...]  # its levels, from the dataset's folder down


class Entry(NamedTuple):
    """A labelled file. One that a list names and the disk lacks is reported as missing."""

    path: str
    label: int
    split: str | None  # None where the layout gives none
    group: str
    domain: str
    reals: str = ""  # the domain whose reals a fake is scored against, if its own has none
    source: str = ""  # the path of the real that a fake was made from, where names tell


class Skip(NamedTuple):
    path: str
    reason: str


Reading = Iterable[Entry | Skip]


@dataclass
class Tree:
    """A dataset's folder. Paths start from `root`."""

    media: list[str]
    lists: list[str]  # the JSON, CSV and text files
    elsewhere: list[str] = field(default_factory=list)  # media outside it that a table names
    root: Path | None = None
    given_splits: bool = True  # if not, a list that only gives splits is not needed
    csv: str | None = None
    auditing: bool = False  # then a leak is to be found, not refused
    opened: set[str] = field(default_factory=set)  # these are not reported as left out

    @cached_property
    def folders(self) -> dict[Folder, list[str]]:
        """The media directly in each folder."""
        folders = defaultdict(list)
        for path in self.media:
            folders[path.rpartition("/")[0]].append(path)
        return {levels(folder): paths for folder, paths in folders.items()}

    @property
    def above(self) -> Folder:
        """The root's last levels, which may be the dataset's own, as in `test/stylegan2`."""
        return self.root.parts[-2:] if self.root else ()

    def named(self, name: str) -> Iterator[str]:
        """The lists whose path ends in these levels, in any case."""
        return (path for path in self.lists if f"/{path}".lower().endswith(f"/{name.lower()}"))

    @property
    def folder(self) -> Path:
        if self.root is None:
            raise RingpassError("its lists cannot be read, since its folder was not given")
        return self.root

    def open(self, path: str) -> Path:
        self.opened.add(path)
        return self.folder / path

    def json(self, path: str) -> Any:
        try:
            return json.loads(read_text(self.open(path)))
        except json.JSONDecodeError as error:
            raise RingpassError(f"{path}, line {error.lineno}: is not JSON: {error.msg}") from None


def levels(folder: str) -> Folder:
    return tuple(folder.split("/")) if folder else ()


def shared_levels(folders: Collection[Folder]) -> Folder:
    """The deepest folder that holds them all."""
    ends = zip(min(folders), max(folders), strict=False)
    return tuple(name for name, _ in takewhile(lambda pair: pair[0] == pair[1], ends))


def videos_or_frames(paths: Collection[str]) -> tuple[list[str], list[Skip]]:
    """Extracted frames stand in for a video dataset's files only where it has no videos."""
    if videos := list(filter(is_video, paths)):
        return videos, [Skip(p, "a picture, beside videos") for p in paths if not is_video(p)]
    return list(paths), []


def stem(path: str) -> str:
    return path.rpartition("/")[2].rpartition(".")[0]


def within(split: str | None, name: str) -> str:
    """A group for a name that several given splits may hold. Dealing afresh joins them."""
    return f"{split}/{name}" if split else name
