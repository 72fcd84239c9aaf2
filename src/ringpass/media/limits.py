"""The largest media that are read."""

from ringpass.common.errors import UnreadableError

PICTURE_MEGAPIXELS = 250  # phones take 200
FRAME_MEGAPIXELS = 50  # 8K has 33 to 45
HOURS = 12
FRAMES = 2_600_000  # those hours at 60 a second


def check_size(width: int, height: int, megapixels: int) -> None:
    if width * height > megapixels * 1e6:
        raise UnreadableError(f"{width} x {height} is over the limit of {megapixels} megapixels")


def check_length(frames: int, seconds: float) -> None:
    if seconds > HOURS * 3600:
        raise UnreadableError(f"longer than the limit of {HOURS} hours")
    if frames > FRAMES:
        raise UnreadableError(f"longer than the limit of {FRAMES:,} frames")
