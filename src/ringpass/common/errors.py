"""Errors that a user can mend."""

from pathlib import Path


class RingpassError(Exception):
    """Its message names the cause and the remedy; commands print it without a traceback."""


class UnreadableError(RingpassError):
    """One media file cannot be decoded. The other files go on."""


class DamagedError(RingpassError):
    """A file that ringpass wrote is no longer as it was."""

    def __init__(self, path: Path) -> None:
        super().__init__(f"{path} is damaged: delete it, and run what made it again")
        self.path = path


def require_format(found: object, known: int, what: str) -> None:
    if found != known:
        raise RingpassError(
            f"{what} has format version {found}, and this ringpass reads version {known}: "
            "upgrade ringpass"
        )
