"""Which files are media, and finding them."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from ringpass.common.errors import RingpassError

Paths = Path | str | Iterable[Path | str]
IMAGE_SUFFIXES = (
    ".avif", ".bmp", ".gif", ".heic", ".heif", ".jfif", ".jp2", ".jpe", ".jpeg", ".jpg", ".mpo",
    ".pgm", ".png", ".ppm", ".tif", ".tiff", ".webp",
)  # fmt: skip
VIDEO_SUFFIXES = (
    ".3gp", ".avi", ".flv", ".m2ts", ".m4v", ".mkv", ".mov", ".mp4", ".mpeg", ".mpg", ".mts",
    ".ogv", ".ts", ".webm", ".wmv",
)  # fmt: skip
_LITTER = {"__MACOSX", "Thumbs.db", "desktop.ini"}


def is_video(path: Path | str) -> bool:
    return str(path).lower().endswith(VIDEO_SUFFIXES)


def is_media(path: Path | str) -> bool:
    return str(path).lower().endswith(IMAGE_SUFFIXES + VIDEO_SUFFIXES)


def walk(folder: Path) -> list[str]:
    """Sorted relative paths of the files below a folder, less what operating systems hide there."""
    if not folder.is_dir():
        raise RingpassError(f"{folder} is not a folder")
    return sorted(map(require_utf8, _walk(str(folder), "", frozenset())))


def require_utf8(name: str) -> str:
    try:
        name.encode()
    except UnicodeEncodeError:
        raise RingpassError(
            f"the name {name!r} is not UTF-8, so no table can hold it: rename it"
        ) from None
    return name


def _walk(folder: str, prefix: str, ancestors: frozenset[str]) -> Iterator[str]:
    real = os.path.realpath(folder)
    if real in ancestors:  # a link that points back up
        return
    for entry in os.scandir(folder):
        if entry.name.startswith(".") or entry.name in _LITTER:
            continue
        if entry.is_dir(follow_symlinks=False) or (entry.is_symlink() and Path(entry).is_dir()):
            yield from _walk(entry.path, f"{prefix}{entry.name}/", ancestors | {real})
        else:
            yield prefix + entry.name


def expand(paths: Paths) -> list[Path]:
    """Each named file, and every file in each named folder; a dangling link too."""
    files: list[Path] = []
    for path in map(Path, [paths] if isinstance(paths, Path | str) else paths):
        if not os.path.lexists(path):
            raise RingpassError(f"{path} does not exist")
        names = sorted(_walk(str(path), "", frozenset())) if path.is_dir() else [""]
        files += [path / name for name in names]
    if not files:
        raise RingpassError("there are no files to read: name images, videos or folders of them")
    return list(dict.fromkeys(files))
