"""The values of a manifest's columns."""

from ringpass.media.kinds import is_media, is_video

REAL, FAKE = 0, 1
CLASS_NAMES = ("real", "fake")
SPLITS = ("train", "val", "test")
UNUSED = "unused"  # in a model's own splits, a file that its `domains` leave out


def from_video(path: str) -> bool:
    """Also of a synthetic fake, whose path is its real's, then `#` and what made it."""
    return is_video(path) or is_video(path.rpartition("#")[0])


def is_synthetic(path: str) -> bool:
    return not is_media(path)
