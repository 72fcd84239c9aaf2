"""Errors that a user can mend."""


class RingpassError(Exception):
    """Its message names the cause and the remedy; commands print it without a traceback."""


class UnreadableError(RingpassError):
    """One media file cannot be decoded. The other files go on."""


def require_format(found: object, known: int, what: str) -> None:
    if found != known:
        raise RingpassError(
            f"{what} has format version {found}, and this ringpass reads version {known}: "
            "upgrade ringpass"
        )
