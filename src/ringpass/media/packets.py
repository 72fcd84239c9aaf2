"""Decoding a few frames of a clip from only the packets that they depend on."""

from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

import av
from av.container import InputContainer

# Not HEVC: there a "non-reference" picture may still serve a higher temporal layer.
_MARKS_UNREFERENCED_FRAMES = {"h264", "mpeg2video", "mpeg4"}


class Packet(NamedTuple):
    time: int | None  # when its frame is shown
    is_key: bool
    is_hidden: bool  # by an edit list


def list_packets(container: InputContainer, stream: av.VideoStream) -> list[Packet]:
    """In decoding order."""
    return [Packet(p.pts, p.is_keyframe, p.is_discard) for p in container.demux(stream) if p.size]


def decode_some(
    container: InputContainer, stream: av.VideoStream, packets: list[Packet], indices: list[int]
) -> Iterator[av.VideoFrame]:
    """The frames at `indices`, in order. It stops short where the timestamps do not hold."""
    times = [packet.time for packet in packets if packet.time is not None]
    # AVI stores no presentation times, so FFmpeg guesses those of reordered frames.
    guessed = container.format.name == "avi" and stream.codec_context.has_b_frames
    if guessed or len(set(times)) < len(packets):
        return
    shown = sorted((n for n, p in enumerate(packets) if not p.is_hidden), key=times.__getitem__)
    targets = [shown[index] for index in indices]
    awaited = [times[target] for target in reversed(targets)]
    for frame in _decode(container, stream, set(targets), _needed(packets, times, targets)):
        if frame.pts is None or frame.pts > awaited[-1]:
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
    for number, packet in enumerate(p for p in container.demux(stream) if p.size):
        if number in needed:
            decoder.skip_frame = "NONREF" if can_skip and number not in targets else "DEFAULT"
            yield from decoder.decode(packet)
            if number + 1 not in needed:
                yield from decoder.decode(None)
                decoder.flush_buffers()
