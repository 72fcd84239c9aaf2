"""Reading frames spread evenly over a clip, upright, in one decoding pass."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer

from ringpass.common.errors import UnreadableError
from ringpass.media.image import Pixels


def spread(total: int, wanted: int) -> list[int]:
    """Evenly spaced indices that include both ends; one alone is the middle."""
    if wanted == 1:
        return [total // 2]
    return np.linspace(0, total - 1, min(wanted, total)).round().astype(int).tolist()


def read_video(path: Path, wanted: int) -> tuple[Iterator[tuple[int, Pixels]], str]:
    """(frame index, pixels) pairs, decoded as they are asked for, and the codec's name."""
    with _open(path) as (container, stream):
        # Headers often lack or misstate the frame count; counting packets needs no decoding.
        packets = [packet.is_discard for packet in container.demux(stream) if packet.size]
        if (
            "mp4" in container.format.name
            and len(packets) < stream.frames
            and _is_cut(path, stream)
        ):
            raise UnreadableError(f"cut off after {len(packets)} of {stream.frames} frames")
        codec = stream.codec_context.codec.canonical_name
    return _decode(path, spread(packets.count(False), wanted)), codec


def _is_cut(path: Path, stream: av.VideoStream) -> bool:
    """An edit list also drops packets, but only a cut leaves the index pointing past the end."""
    size = path.stat().st_size
    return any(entry.pos + entry.size > size for entry in stream.index_entries)


def _decode(path: Path, indices: list[int]) -> Iterator[tuple[int, Pixels]]:
    chosen, last = set(indices), None
    with _open(path) as (container, stream):
        aspect = float(stream.sample_aspect_ratio or 1)
        for last in enumerate(container.decode(stream)):
            if last[0] in chosen:
                yield last[0], _upright(last[1], aspect)
        if last is None:
            raise UnreadableError("no frame can be decoded")
        if indices and last[0] < indices[-1] and last[0] not in chosen:
            yield last[0], _upright(last[1], aspect)  # a few packets held no frame


@contextmanager
def _open(path: Path) -> Iterator[tuple[InputContainer, av.VideoStream]]:
    try:
        # Absolute, so that FFmpeg takes no part of a name such as `a:b.mp4` for a protocol.
        with av.open(str(path.absolute()), metadata_errors="replace") as container:
            cover = av.stream.Disposition.attached_pic
            streams = [s for s in container.streams.video if not s.disposition & cover]
            if not streams:
                raise UnreadableError("no video stream")
            if streams[0].codec_context is None:
                raise UnreadableError("no decoder for its video stream")
            yield container, streams[0]
    except (av.FFmpegError, OSError) as error:
        raise UnreadableError(error.strerror or str(error)) from None


def _upright(frame: av.VideoFrame, aspect: float) -> Pixels:
    """As a player shows it: square pixels, turned and mirrored by the display matrix."""
    pixels = frame.to_ndarray(
        format="rgb24", width=round(frame.width * aspect), height=frame.height
    )
    if (matrix := frame.side_data.get("DISPLAYMATRIX")) is not None:
        # A stored (x, y) is shown at (a x + c y, b x + d y).
        a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
        if abs(b) > abs(a):
            pixels, a, d = pixels.transpose(1, 0, 2), c, b
        pixels = pixels[:: -1 if d < 0 else 1, :: -1 if a < 0 else 1]
    return np.ascontiguousarray(pixels, np.uint8)
