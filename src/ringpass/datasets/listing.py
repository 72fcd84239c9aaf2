"""What a folder holds: each file's path and, for media, the hash of its content."""

import json
from pathlib import Path

from ringpass.common.errors import RingpassError
from ringpass.common.files import read_json, replacing
from ringpass.common.hashing import hash_file, hash_value
from ringpass.common.progress import progress
from ringpass.datasets.selection import Selection
from ringpass.media.kinds import is_media, walk

Listing = dict[str, str | None]


def list_folder(
    folder: Path, memory: Path | None = None, selection: Selection | None = None
) -> Listing:
    """With `memory`, a folder for notes, only files whose size or time changed are read again."""
    selection = selection or Selection()
    subject = hash_value(str(folder.resolve()), selection.include, selection.exclude)
    notes = memory / f"{subject}.json" if memory else None
    known = read_json(notes) if notes and notes.exists() else {}
    names = [name for name in walk(folder) if not is_media(name) or selection.takes(name)]
    seen = {}
    for name in progress(list(filter(is_media, names)), f"listing {folder.name}", unit="file"):
        path = folder / name
        try:
            stat = path.stat()
            # The change time also tells of a replacement that kept the size and modification time.
            state = [stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns]
            seen[name] = (
                known[name] if known.get(name, [])[:3] == state else [*state, hash_file(path)]
            )
        except OSError as error:
            raise RingpassError(f"{path} cannot be read: {error.strerror}") from None
    if notes and seen != known:
        with replacing(notes) as partial:
            partial.write_text(json.dumps(seen))
    return {name: seen[name][3] if name in seen else None for name in names}
