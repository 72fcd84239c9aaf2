"""Decoding a few frames of a clip from only the packets that they depend on."""

from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

import av
from av.container import InputContainer

from ringpass.media import limits

# Not HEVC: there a "non-reference" picture may still serve a higher temporal layer.
_MARKS_UNREFERENCED_FRAMES = {"h264", "mpeg2video", "mpeg4"}
_UNKNOWN_AVI_FRAMES = 1 << 30  # what FFmpeg states when it writes to a pipe


class Packet(NamedTuple):
    time: int | None  # when its frame is shown
    is_key: bool
    is_hidden: bool  # by an edit list, or for want of a key frame before it


def list_packets(container: InputContainer, stream: av.VideoStream) -> list[Packet]:
    """In decoding order. A clip past the limits is refused as soon as that shows."""
    # Broadcast clocks jump and wrap, so there only the count tells the length.
    is_steady = av.format.Flags.ts_discont not in av.format.Flags(container.format.flags)
    tick, start = float(stream.time_base or 0) * is_steady, stream.start_time or 0
    # Matroska's duration counts from zero, wherever the clip starts.
    stated = (container.duration or 0) - (container.start_time or 0)
    if stream.frames != _UNKNOWN_AVI_FRAMES:
        limits.check_length(stream.frames, stated / 1e6 * is_steady)
    packets = []
    for packet in demux(container, stream):
        time = packet.pts
        packets.append(Packet(time, packet.is_keyframe, packet.is_discard))
        limits.check_length(len(packets), ((time or 0) - start) * tick)
    for number in range(first_key(packets)):
        packets[number] = packets[number]._replace(is_hidden=True)
    return packets


def demux(
    container: InputContainer, stream: av.VideoStream
) -> Iterator["av.Packet[av.VideoStream]"]:
    for packet in container.demux(stream):
        if packet.size:
            yield packet
        elif packet.pos is None and packet.dts is None:
            return  # the end mark; past it, PyAV trips over any stream that began mid-file


def first_key(packets: list[Packet]) -> int:
    """A recording of a broadcast begins wherever the button was pressed."""
    return next((number for number, packet in enumerate(packets) if packet.is_key), 0)


def decode_some(
    container: InputContainer, stream: av.VideoStream, packets: list[Packet], indices: list[int]
) -> Iterator[av.VideoFrame]:
    """The frames at `indices`, in order. It stops short at bad timestamps or damage."""
    times = [packet.time for packet in packets if packet.time is not None]
    # AVI stores no presentation times, so FFmpeg guesses those of reordered frames.
    guessed = container.format.name == "avi" and stream.codec_context.has_b_frames
    if guessed or len(set(times)) < len(packets):
        return
    shown = sorted((n for n, p in enumerate(packets) if not p.is_hidden), key=times.__getitem__)
    targets = [shown[index] for index in indices]
    awaited = [times[target] for target in reversed(targets)]
    for frame in _decode(container, stream, set(targets), _needed(packets, times, targets)):
        if frame.is_corrupt or frame.pts is None or frame.pts > awaited[-1]:
            return
        if frame.pts == awaited[-1]:
            yield frame
            awaited.pop()
            if not awaited:
                return


def _needed(packets: list[Packet], times: list[int], targets: list[int]) -> set[int]:
    """From the key frame before each target, up to it."""
    keys = [number for number, packet in enumerate(packets) if packet.is_key or not number]
    needed: set[int] = set()
    for target in targets:
        key = bisect_right(keys, target) - 1
        if key and times[target] < times[keys[key]]:  # in an open group, it leans on the one before
            key -= 1
        needed.update(range(keys[key], target + 1))
    return needed


def _decode(
    container: InputContainer, stream: av.VideoStream, targets: set[int], needed: set[int]
) -> Iterator[av.VideoFrame]:
    decoder = stream.codec_context
    can_skip = decoder.name in _MARKS_UNREFERENCED_FRAMES
    for number, packet in enumerate(demux(container, stream)):
        if number in needed:
            decoder.skip_frame = "NONREF" if can_skip and number not in targets else "DEFAULT"
            yield from decoder.decode(packet)
            if number + 1 not in needed:
                yield from decoder.decode(None)
                decoder.flush_buffers()
