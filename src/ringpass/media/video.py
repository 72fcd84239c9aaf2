"""Reading frames spread evenly over a clip, upright."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer
from av.video.reformatter import VideoReformatter

from ringpass.common.errors import UnreadableError
from ringpass.media.image import Pixels
from ringpass.media.packets import Packet, decode_some, list_packets


def spread(total: int, wanted: int) -> list[int]:
    """Evenly spaced indices that include both ends; one alone is the middle."""
    if wanted == 1 and total:
        return [total // 2]
    return np.linspace(0, total - 1, min(wanted, total)).round().astype(int).tolist()


def read_video(path: Path, wanted: int) -> tuple[Iterator[tuple[int, Pixels]], str]:
    """(frame index, pixels) pairs, decoded as they are asked for, and the codec's name."""
    with _open(path) as (container, stream):
        # Headers often lack or misstate the frame count; counting packets needs no decoding.
        packets = list_packets(container, stream)
        if (
            "mp4" in container.format.name
            and len(packets) < stream.frames
            and _is_cut(path, stream)
        ):
            raise UnreadableError(f"cut off after {len(packets)} of {stream.frames} frames")
        codec = stream.codec_context.codec.canonical_name
    indices = spread(sum(not packet.is_hidden for packet in packets), wanted)
    return _decode(path, packets, indices), codec


def _is_cut(path: Path, stream: av.VideoStream) -> bool:
    """An edit list also drops packets, but only a cut leaves the index pointing past the end."""
    size = path.stat().st_size
    return any(entry.pos + entry.size > size for entry in stream.index_entries)


def _decode(path: Path, packets: list[Packet], indices: list[int]) -> Iterator[tuple[int, Pixels]]:
    done, converter = 0, VideoReformatter()
    with _open(path) as (container, stream), suppress(av.FFmpegError):
        aspect = float(stream.sample_aspect_ratio or 1)
        for frame in decode_some(container, stream, packets, indices) if indices else ():
            yield indices[done], _upright(frame, aspect, converter)
            done += 1
    if not done or done < len(indices):
        for index, frame in _count_frames(path, indices[done:]):
            if not done or index > indices[done - 1]:
                yield index, _upright(frame, aspect, converter)


def _count_frames(path: Path, indices: list[int]) -> Iterator[tuple[int, av.VideoFrame]]:
    """The slow way, which needs no timestamps: decode every frame."""
    chosen, last = set(indices), None
    with _open(path) as (container, stream):
        for last in enumerate(container.decode(stream)):
            if last[0] in chosen:
                yield last
        if last is None:
            raise UnreadableError("no frame can be decoded")
        if indices and last[0] < indices[-1] and last[0] not in chosen:
            yield last  # a few packets held no frame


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


def _upright(frame: av.VideoFrame, aspect: float, converter: VideoReformatter) -> Pixels:
    """As a player shows it: square pixels, turned and mirrored by the display matrix."""
    width = round(frame.width * aspect)
    pixels = converter.reformat(frame, width, frame.height, "rgb24", threads=1).to_ndarray()
    if (matrix := frame.side_data.get("DISPLAYMATRIX")) is not None:
        # A stored (x, y) is shown at (a x + c y, b x + d y).
        a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
        if abs(b) > abs(a):
            pixels, a, d = pixels.transpose(1, 0, 2), c, b
        pixels = pixels[:: -1 if d < 0 else 1, :: -1 if a < 0 else 1]
    return np.ascontiguousarray(pixels, np.uint8)
