"""Taking members from a zip on a server, without fetching the rest of it."""

import io
import struct
from collections.abc import Iterator, Sequence
from itertools import pairwise
from zipfile import ZipFile, ZipInfo

from ringpass.common.errors import RingpassError
from ringpass.datasets.transfer import Remote

# Signature; version and CRC; the length of the packed data that follows; of the index after that.
_7Z_START = struct.Struct("<6s6xQQ4x")
_7Z_SIGNATURE = b"7z\xbc\xaf\x27\x1c"
_GAP = 1 << 20  # passing over this many bytes costs about as much as a new request


class _JoinedFile(io.RawIOBase):
    """The zip that some volumes hold, bare or as the one stored file of a 7z."""

    def __init__(self, volumes: list[Remote]) -> None:
        self._volumes, self._start, self._size = volumes, 0, sum(v.size or 0 for v in volumes)
        if volumes[0].head.startswith(_7Z_SIGNATURE):
            _, packed, index = _7Z_START.unpack_from(volumes[0].head)
            if self._size != (expected := _7Z_START.size + packed + index):
                raise RingpassError(
                    f"{volumes[0].url} starts a 7z of {expected} bytes, but its {len(volumes)} "
                    f"volumes hold {self._size}: one is missing or cut short"
                )
            self._start, self._size = _7Z_START.size, packed
        self._at = 0
        self.read_ahead(0, 0)

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._at = max((0, self._at, self._size)[whence] + offset, 0)
        return self._at

    def read_ahead(self, start: int, stop: int) -> None:
        """Serve the coming reads, while they move forward through this span, from one stream."""
        self._chunks, self._chunk = self._stream(start, stop), b""
        self._chunk_at, self._stop = start, stop

    def read(self, size: int = -1) -> bytes:
        stop = self._size if size < 0 else min(self._at + size, self._size)
        if self._at < self._chunk_at or stop > self._stop:
            self.read_ahead(self._at, stop)
        parts = []
        while self._at < stop:
            if part := self._chunk[self._at - self._chunk_at : stop - self._chunk_at]:
                parts.append(part)
                self._at += len(part)
            else:
                self._chunk_at += len(self._chunk)
                self._chunk = next(self._chunks)
        return b"".join(parts)

    def _stream(self, start: int, stop: int) -> Iterator[bytes]:
        shift = self._start
        for volume in self._volumes:
            size = volume.size or 0
            yield from volume.stream(max(start + shift, 0), min(stop + shift, size))
            shift -= size


class RemoteZip(ZipFile):
    """`ZipFile` reads the index, inflates the members and checks their CRCs."""

    def __init__(self, urls: Sequence[str]) -> None:
        self.fp = None  # ZipFile's destructor reads it, even after a failure below
        volumes = list(map(Remote, urls))
        for volume in volumes:
            if not (volume.has_ranges and volume.size):
                raise RingpassError(
                    f"{volume.url} is not served in ranges: use a mirror that does so"
                )
        self._file = _JoinedFile(volumes)
        super().__init__(self._file)

    def in_runs(self, members: list[ZipInfo]) -> Iterator[ZipInfo]:
        """The members in the archive's order; opened so, neighbours share a request."""
        starts = sorted(member.header_offset for member in self.infolist())
        ends = dict(pairwise([*starts, self.start_dir]))
        runs: list[list[ZipInfo]] = []
        for member in sorted(members, key=lambda member: member.header_offset):
            if not runs or member.header_offset - ends[runs[-1][-1].header_offset] > _GAP:
                runs.append([])
            runs[-1].append(member)
        for run in runs:
            self._file.read_ahead(run[0].header_offset, ends[run[-1].header_offset])
            yield from run
