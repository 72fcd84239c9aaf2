"""Progress: a bar on a terminal, and a line every few seconds in a pipe or a log."""

import sys
from collections.abc import Iterable
from typing import Any

from tqdm import tqdm

from ringpass.common.text import printable


class _Lines:
    def write(self, text: str) -> None:
        if line := text.replace("\x1b[A", "").strip():
            print(line, file=sys.stderr, flush=True)


def progress(items: Iterable[Any], what: str, **options: Any) -> Any:
    if sys.stderr.isatty():
        return tqdm(items, desc=what, delay=1, **options)
    return tqdm(items, desc=what, delay=10, mininterval=10, miniters=1, file=_Lines(), **options)


def say(message: str) -> None:
    tqdm.write(message, file=sys.stderr)


def name_some(paths: list[str], most: int = 5) -> str:
    more = ", ..." if len(paths) > most else ""
    return f"{len(paths)} ({printable(', '.join(paths[:most]))}{more})"
