"""The values of a manifest's columns."""

from ringpass.media.kinds import is_media, is_video

REAL, FAKE = 0, 1
CLASS_NAMES = ("real", "fake")
SPLITS = ("train", "val", "test")
UNUSED = "unused"  # in a model's own splits, a file that its `domains` leave out


def from_video(path: str) -> bool:
    return is_video(real_of(path))


def real_of(path: str) -> str:
    """The path of a synthetic fake's real. Any other path is its own."""
    return path.rpartition("#")[0] if is_synthetic(path) else path


def method_of(path: str) -> str:
    """How a synthetic fake was made; empty for any other file."""
    name = path.removeprefix(real_of(path))[1:].partition(".")[0]
    return name if name in ("", "self_blend", "latent") else "upconv"  # named by its decoder


def is_synthetic(path: str) -> bool:
    """Its path is its real's, then `#` and what made it."""
    return "#" in path and not is_media(path)
