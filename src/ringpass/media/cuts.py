"""Telling that a file is cut off, from the lengths that its parts state.

FFmpeg takes a cut for the end of the clip. A stated duration cannot tell the two apart: it may be
absent, or be that of the sound.
"""

import os
import re
from collections.abc import Callable
from functools import partial
from typing import BinaryIO

from ringpass.common.errors import UnreadableError
from ringpass.media.contents import Contents

# From a part's first bytes, how far it is to the next. None where they begin no known part, as with
# the notes that some cameras append.
Step = Callable[[bytes], int | None]
_HEAD = 288  # Ogg's page header, the longest
_TAIL = 1 << 17  # holds the whole of the last Ogg page or MPEG pack
_SEGMENT_AND_CLUSTER = (b"\x18\x53\x80\x67", b"\x1f\x43\xb6\x75")


def refuse_if_cut(file: BinaryIO, contents: Contents) -> None:
    if find_end := _ENDS.get(contents.format):
        size = file.seek(0, os.SEEK_END)
        if (end := find_end(file, size)) > size:
            raise UnreadableError(f"cut off after {size:,} of at least {end:,} bytes")


def refuse_if_blocks_are_lost(file: BinaryIO) -> None:
    """FFmpeg skips a broken stretch of Matroska, and decodes on without the frames in it."""
    if end := _segment_end(file):
        position = _walk(partial(_matroska_element, enter=True), file, end)
        if position != end:
            raise UnreadableError("damaged: some of its frames cannot be found")


def _walk(step: Step, file: BinaryIO, size: int, position: int = 0) -> int:
    while position < size and (length := step(_read(file, position, _HEAD))):
        position += length
    return position


def _walk_from_last(mark: bytes, step: Step, file: BinaryIO, size: int) -> int:
    start = max(size - _TAIL, 0)
    found = _read(file, start, _TAIL).rfind(mark)
    return _walk(step, file, size, start + found) if found >= 0 else size


def _read(file: BinaryIO, position: int, count: int) -> bytes:
    file.seek(position)
    return file.read(count).ljust(count, b"\0")


def _box(head: bytes) -> int | None:
    if not re.match(rb"ftyp|styp|moo[vf]|mdat|meta|sidx|free|skip|wide|uuid|emsg|prft", head[4:8]):
        return None
    length = int.from_bytes(head[:4])
    return int.from_bytes(head[8:16]) if length == 1 else length


def _matroska_element(head: bytes, enter: bool = False) -> int | None:
    name_length = 9 - head[0].bit_length()
    # Only blocks, and the fields that begin a cluster, have short names at the levels walked.
    if name_length != 4 and head[0] not in b"\xa0\xa3\xa7\xab\xbf\xe7\xec":
        return None
    if (width := 9 - head[name_length].bit_length()) > 8:
        return None
    header, unstated = name_length + width, (1 << 7 * width) - 1
    length = int.from_bytes(head[name_length:header]) & unstated
    if length == unstated:  # a live recording: its children have lengths
        return header
    return header if enter and head[:4] in _SEGMENT_AND_CLUSTER else header + length


def _segment_end(file: BinaryIO) -> int | None:
    start = _matroska_element(_read(file, 0, _HEAD)) or 0
    head = _read(file, start, _HEAD)
    length = _matroska_element(head)
    return start + length if length and length != _matroska_element(head, enter=True) else None


def _matroska_end(file: BinaryIO, size: int) -> int:
    return _segment_end(file) or _walk(_matroska_element, file, size)


def _riff_chunk(head: bytes) -> int | None:
    if not re.match(rb"RIFF|LIST|JUNK|idx1|\d\d(d[bc]|wb)", head):
        return None
    length = int.from_bytes(head[4:8], "little")
    if head[:4] in (b"RIFF", b"LIST") and length in (0, 0xFFFFFFFF):  # written to a pipe
        return 12
    return 8 + length + (length % 2 if head[:4] != b"RIFF" else 0)


def _flv_tag(head: bytes) -> int | None:
    if head.startswith(b"FLV"):
        return 13
    return 15 + int.from_bytes(head[1:4]) if head[0] in (8, 9, 18) else None


def _asf_object(head: bytes) -> int | None:
    is_header_or_data = head[0] in b"\x30\x36" and head[1:4] == b"\x26\xb2\x75"
    return int.from_bytes(head[16:24], "little") if is_header_or_data else None


def _ogg_page(head: bytes) -> int | None:
    return 27 + head[26] + sum(head[27 : 27 + head[26]]) if head.startswith(b"OggS") else None


def _mpeg_packet(head: bytes) -> int | None:
    if not head.startswith(b"\0\0\1") or head[3] < 0xBA:
        return None
    if head[3] == 0xBA:
        return 14 + head[13] % 8 if head[4] >> 6 == 1 else 12  # MPEG-2, or MPEG-1
    return 6 + int.from_bytes(head[4:6])


def _transport_end(packet: int, file: BinaryIO, size: int) -> int:
    last = size - size % packet
    begun = _read(file, last + packet - 188, 1) == b"G"
    return last + packet if begun else size


def _png_chunk(head: bytes) -> int | None:
    return 12 + int.from_bytes(head[:4]) if head[4:8].isalpha() and head[4:8] != b"IEND" else None


def _png_end(file: BinaryIO, size: int) -> int:
    return size if _read(file, max(size - 8, 0), 4) == b"IEND" else _walk(_png_chunk, file, size, 8)


def _gif_end(file: BinaryIO, size: int) -> int:
    def palette(flags: int) -> int:
        return 6 << flags % 8 if flags & 0x80 else 0

    position = 13 + palette(_read(file, 10, 1)[0])
    while (head := _read(file, position, 10))[0] in b"!,":
        position += 2 if head.startswith(b"!") else 11 + palette(head[9])
        position = _walk(lambda block: block[0] and block[0] + 1, file, size, position) + 1
    return position


_ENDS: dict[str, Callable[[BinaryIO, int], int]] = {
    "MP4": partial(_walk, _box),
    "AVIF": partial(_walk, _box),
    "HEIF": partial(_walk, _box),
    "Matroska": _matroska_end,
    "AVI": partial(_walk, _riff_chunk),
    "WebP": partial(_walk, _riff_chunk),
    "FLV": partial(_walk, _flv_tag),
    "ASF": partial(_walk, _asf_object),
    "Ogg": partial(_walk_from_last, b"OggS", _ogg_page),
    "MPEG": partial(_walk_from_last, b"\0\0\1\xba", _mpeg_packet),
    "MPEG-TS": partial(_transport_end, 188),
    "M2TS": partial(_transport_end, 192),
    "GIF": _gif_end,
    "PNG": _png_end,
}
