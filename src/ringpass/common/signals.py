"""Stopping in good order, at Ctrl-C or when a scheduler wants its node back."""

import ctypes
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)
_PR_SET_PDEATHSIG = 1
_received: int | None = None
_busy = False


class Stopped(BaseException):
    """Never raised within `uninterrupted`, so what is changed there is fit to be saved."""

    def __init__(self, number: int) -> None:
        super().__init__(signal.Signals(number).name)
        self.number = number


def stop_on_signals() -> None:
    global _received
    _received = None

    def stop(number: int, _: object) -> None:
        global _received
        # A second SIGTERM, from a tool and from the scheduler, must not cut the saving short.
        if _received is None:
            _received = number
            if not _busy:
                raise Stopped(number)
        elif number == signal.SIGINT:
            raise KeyboardInterrupt

    for number in STOP_SIGNALS:
        signal.signal(number, stop)


@contextmanager
def uninterrupted() -> Iterator[None]:
    """A stop that is asked for within the block comes after it."""
    global _busy
    _busy = True
    try:
        yield
    finally:
        _busy = False
    if _received is not None:
        raise Stopped(_received)


def end_with_parent(number: int = signal.SIGKILL) -> None:
    """Have Linux send this signal when the parent dies, however that happens."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, number)
