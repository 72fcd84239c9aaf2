"""What a selection asks of a download, and whether there is such a thing."""

import re
from collections.abc import Collection

from ringpass.common.errors import RingpassError
from ringpass.datasets.selection import Selection


def may_take(selection: Selection, folder: str) -> bool:
    """Could it take a file below this folder? Known before any file's name is."""
    included = any(_may_match(pattern, folder) for pattern in selection.include or ["*"])
    return included and Selection(exclude=selection.exclude).takes(folder)


def require_matches(selection: Selection, files: Collection[str], folders: Collection[str]) -> None:
    """Refuse a pattern that fits none of the files, and nothing that the folders might hold."""
    for key, patterns in (("include", selection.include), ("exclude", selection.exclude)):
        for pattern in patterns:
            if not any(_may_match(pattern, folder) for folder in folders) and not any(
                map(Selection(include=[pattern]).takes, files)
            ):
                paths = [*files, *folders]
                raise RingpassError(f"{key}: {pattern!r} matches nothing; {_near(pattern, paths)}")
    if not any(may_take(selection, f) for f in folders) and not any(map(selection.takes, files)):
        raise RingpassError("there is nothing to take: it is empty, or exclude leaves nothing")


def _may_match(pattern: str, folder: str) -> bool:
    fixed = re.split(r"[*?[]", f"{pattern.strip('/')}/")[0]
    return fixed.startswith(f"{folder}/") or f"{folder}/".startswith(fixed)


def _near(pattern: str, paths: list[str], most: int = 60) -> str:
    """What is there at the level where the pattern leaves the tree."""
    parent = pattern.strip("/")
    while parent and not any(path.startswith(f"{parent}/") for path in paths):
        parent = parent.rpartition("/")[0]
    parent = f"{parent}/".lstrip("/")
    # From the top, a second level shows a pattern that has left out the first.
    depth = max(parent.count("/") + 1, 2)
    found = sorted({"/".join(p.split("/")[:depth]) for p in paths if p.startswith(parent)})
    return f"there is {', '.join(found[:most]) or 'no file'}{', ...' if found[most:] else ''}"
