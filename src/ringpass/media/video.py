"""Reading frames spread evenly over a clip, upright."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import chain, islice
from pathlib import Path
from typing import Any

import av
import numpy as np
from av.container import InputContainer
from av.video.reformatter import ColorPrimaries, VideoReformatter
from numpy.typing import NDArray

from ringpass.common.errors import UnreadableError
from ringpass.media import limits
from ringpass.media.contents import PICTURE, VIDEO, mislabelled, open_media
from ringpass.media.cuts import refuse_if_blocks_are_lost, refuse_if_cut
from ringpass.media.hdr import HLG, PQ, tone_map
from ringpass.media.image import Pixels
from ringpass.media.packets import Packet, decode_some, demux, first_key, list_packets

# Left to itself, FFmpeg follows playlists and scripts to other files, and draws text as a video.
_ONLY_THIS_FILE = {
    "format_whitelist": "mov,matroska,avi,mpegts,mpeg,flv,asf,ogg,mxf,dv,h264,hevc,m4v,mpegvideo",
    "protocol_whitelist": "file",
}


def spread(total: int, wanted: int) -> list[int]:
    """Evenly spaced indices that include both ends; one alone is the middle."""
    if wanted == 1 and total:
        return [total // 2]
    return np.linspace(0, total - 1, min(wanted, total)).round().astype(int).tolist()


def read_video(path: Path, wanted: int) -> tuple[Iterator[tuple[int, Pixels]], str]:
    """(frame index, pixels) pairs, decoded as they are asked for, and the codec's name."""
    with open_media(path) as (file, contents):
        if contents.kind == PICTURE:  # FFmpeg would take HEIF and AVIF for MP4
            raise mislabelled(contents, "a video")
        refuse_if_cut(file, contents)
    with open_video(path) as (container, stream):
        _shown_width(stream.width, stream.height, stream)
        # Headers often lack or misstate the frame count; counting packets needs no decoding.
        packets = list_packets(container, stream)
        if "mp4" in container.format.name and _index_overruns(path, stream):
            raise UnreadableError(f"cut off after {len(packets)} frames")
        codec = stream.codec_context.codec.canonical_name
    if contents.format == "Matroska":  # only now, since it takes long on a clip past the limits
        with open_media(path) as (file, _):
            refuse_if_blocks_are_lost(file)
    if not (indices := spread(sum(not packet.is_hidden for packet in packets), wanted)):
        raise UnreadableError("its video stream has no frames")
    return _decode(path, packets, indices), codec


@contextmanager
def open_video(path: Path) -> Iterator[tuple[InputContainer, av.VideoStream]]:
    """The clip and its first video stream. FFmpeg's errors within become UnreadableError."""
    with open_media(path) as (_, contents):
        try:
            # Absolute, so that FFmpeg takes no part of a name such as `a:b.mp4` for a protocol.
            container = av.open(
                str(path.absolute()), container_options=_ONLY_THIS_FILE, metadata_errors="replace"
            )
        except av.FFmpegError as error:
            if contents.kind != VIDEO:
                raise mislabelled(contents, "a video") from None
            raise UnreadableError(f"{contents} is cut off or damaged: {error.strerror}") from None
    with container:
        cover = av.stream.Disposition.attached_pic
        streams = [s for s in container.streams.video if not s.disposition & cover]
        if not streams:
            only_sound = ": it holds only sound" if container.streams.audio else ""
            raise UnreadableError(f"no video stream{only_sound}")
        if streams[0].codec_context is None:
            raise UnreadableError("no decoder for its video stream")
        try:
            yield container, streams[0]
        except av.FFmpegError as error:
            raise UnreadableError(f"damaged, or cannot be decoded: {error.strerror}") from None


def _index_overruns(path: Path, stream: av.VideoStream) -> bool:
    """Shows a cut that falls between two boxes, or in one that states no length."""
    entries = stream.index_entries
    return bool(entries) and entries[-1].pos + entries[-1].size > path.stat().st_size


def _decode(path: Path, packets: list[Packet], indices: list[int]) -> Iterator[tuple[int, Pixels]]:
    done, converter = 0, VideoReformatter()
    with open_video(path) as (container, stream), suppress(av.FFmpegError):
        for frame in decode_some(container, stream, packets, indices):
            yield indices[done], _upright(frame, stream, converter)
            done += 1
    if done < len(indices):
        with open_video(path) as (container, stream):
            rest = islice(demux(container, stream), first_key(packets), None)
            for index, frame in _count_frames(stream, rest, indices[done:]):
                if not done or index > indices[done - 1]:
                    yield index, _upright(frame, stream, converter)


def _count_frames(
    stream: av.VideoStream, packets: Iterator["av.Packet[av.VideoStream]"], indices: list[int]
) -> Iterator[tuple[int, av.VideoFrame]]:
    """The slow way, which needs no timestamps: decode every frame."""
    chosen, last = set(indices), None
    decoded = (frame for packet in chain(packets, [None]) for frame in stream.decode(packet))
    for last in enumerate(decoded):
        if last[1].is_corrupt:  # the decoder's patches would be scored as if a forger had made them
            raise UnreadableError(f"damaged at frame {last[0]}")
        if last[0] in chosen:
            yield last
    if last is None:
        raise UnreadableError("no frame can be decoded")
    if last[0] < indices[-1] and last[0] not in chosen:
        yield last  # a few packets held no frame


def _shown_width(width: int, height: int, stream: av.VideoStream) -> int:
    shown = max(round(width * float(stream.sample_aspect_ratio or 1)), 1)
    limits.check_size(max(width, shown), height, limits.FRAME_MEGAPIXELS)
    return shown


def _upright(frame: av.VideoFrame, stream: av.VideoStream, converter: VideoReformatter) -> Pixels:
    """As a player shows it: square pixels, turned and mirrored by the display matrix."""
    width, is_hdr = _shown_width(frame.width, frame.height, stream), frame.color_trc in (PQ, HLG)
    depth = "rgb48le" if is_hdr else "rgb24"
    pixels: NDArray[Any] = converter.reformat(frame, width, format=depth, threads=1).to_ndarray()
    if is_hdr:
        pixels = tone_map(pixels, frame.color_trc, frame.color_primaries == ColorPrimaries.BT2020)
    if (matrix := frame.side_data.get("DISPLAYMATRIX")) is not None:
        # A stored (x, y) is shown at (a x + c y, b x + d y).
        a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
        if abs(b) > abs(a):
            pixels, a, d = pixels.transpose(1, 0, 2), c, b
        pixels = pixels[:: -1 if d < 0 else 1, :: -1 if a < 0 else 1]
    return np.ascontiguousarray(pixels, np.uint8)
