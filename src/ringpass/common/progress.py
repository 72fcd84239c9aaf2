"""Progress bars that also read well in a log file."""

import sys
from collections.abc import Iterable
from typing import Any

from tqdm import tqdm


def progress(items: Iterable[Any] | None, what: str, **options: Any) -> Any:
    seconds = 0.2 if sys.stderr.isatty() else 15
    return tqdm(items, desc=what, delay=1, mininterval=seconds, maxinterval=60, **options)


def say(message: str) -> None:
    tqdm.write(message, file=sys.stderr)
