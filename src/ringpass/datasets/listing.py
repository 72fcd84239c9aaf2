"""What a folder holds: each file's path and, for media and lists, the hash of its content."""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from ringpass.common.errors import RingpassError
from ringpass.common.files import read_json, replacing
from ringpass.common.hashing import hash_file, hash_value
from ringpass.common.progress import progress, say
from ringpass.datasets.list_files import composed, is_list, is_table, locate, read_rows
from ringpass.datasets.selection import Selection
from ringpass.media.kinds import is_media, walk

Listing = dict[str, str | None]


def list_folder(
    folder: Path, memory: Path | None = None, selection: Selection | None = None
) -> Listing:
    """With `memory`, a folder for notes, only files whose size or time changed are read again.

    Media elsewhere that a table of labels names are listed too, by their absolute paths.
    """
    selection, folder = selection or Selection(), folder.resolve()
    names = walk(folder)
    named = {path for table in filter(is_table, names) for path in _named_by(folder, table)}
    names += sorted(path for path in named if path.startswith("/") and Path(path).is_file())
    if (selection.include or selection.exclude) and (media := list(filter(is_media, names))):
        for key, pattern in selection.unmatched(media):
            say(f"{key}: {pattern!r} matches nothing in {folder}, whose paths are like {media[0]}")
        names = [name for name in names if not is_media(name) or selection.takes(name)]
    subject = hash_value(str(folder), selection.include, selection.exclude)
    return _hash(folder, names, memory / f"{subject}.json" if memory else None)


def list_table(table: Path) -> Listing:
    """A table, the media that it names and, unhashed, their neighbours. Nothing else is walked."""
    folder = table.parent.resolve()
    named = _named_by(folder, table.name)
    found = {path for path in named if (folder / path).is_file()} | {
        str(Path(parent, file.name))
        for parent in {path.rpartition("/")[0] for path in named}
        for file in (folder / parent).glob("[!.]*")
        if is_media(file.name)
    }
    wanted = set(map(composed, named))
    hashed = [table.name, *(path for path in found if composed(path) in wanted)]
    return dict.fromkeys(sorted(found)) | _hash(folder, hashed, None)


def _named_by(folder: Path, table: str) -> set[str]:
    paths = set()
    with suppress(RingpassError):  # if the index uses this table, it says what is wrong
        for row in read_rows(folder / table):
            if is_media(row.path):
                paths.add(locate(folder, table, row.path))
    return paths


def _hash(folder: Path, names: list[str], notes: Path | None) -> Listing:
    known = read_json(notes) if notes and notes.exists() else {}
    seen: dict[str, list[Any]] = {}
    wanted = [name for name in names if is_media(name) or is_list(name)]
    for name in progress(wanted, f"listing {folder.name}", unit="file"):
        path = name if name.startswith("/") else f"{folder}/{name}"
        try:
            stat = os.stat(path)  # noqa: PTH116 (making a Path takes longer than the call)
            # The change time also tells of a replacement that kept the size and modification time.
            state = [stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns]
            same = known.get(name, [])[:3] == state
            seen[name] = known[name] if same else [*state, hash_file(Path(path))]
        except OSError as error:
            if is_media(name):  # a list is reported by the reader that needs it
                raise RingpassError(f"{path} cannot be read: {error.strerror}") from None
    if notes and seen != known:
        with replacing(notes) as partial:
            partial.write_text(json.dumps(seen))
    return {name: seen[name][3] if name in seen else None for name in names}
