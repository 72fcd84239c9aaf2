"""What a file holds, going by its first bytes and not by its name."""

import re
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, NamedTuple

from ringpass.common.errors import UnreadableError


class Contents(NamedTuple):
    format: str
    kind: str

    def __str__(self) -> str:
        return f"{self.format} {self.kind}".strip()


PICTURE, VIDEO, SOUND = "picture", "video", "sound"
_SIGNATURES = [
    (re.compile(pattern, re.DOTALL), Contents(name, kind))
    for pattern, name, kind in [
        (rb"\xff\xd8\xff", "JPEG", PICTURE),
        (rb"\x89PNG", "PNG", PICTURE),
        (rb"GIF8[79]a", "GIF", PICTURE),
        (rb"RIFF....WEBP", "WebP", PICTURE),
        (rb"II[*+]\0|MM\0[*+]", "TIFF", PICTURE),
        (rb"BM.{12}.\0\0\0", "BMP", PICTURE),
        (rb"P[1-6]\s", "PPM", PICTURE),
        (rb"\0\0\0\x0cjP  |\xff\x4f\xff\x51", "JPEG2000", PICTURE),
        (rb"....ftyp(m[is]f1(....){1,6})?avi[fs]", "AVIF", PICTURE),
        (rb"....ftyp(hei[cxms]|hev[cxms]|m[is]f1)", "HEIF", PICTURE),
        (rb"\xff\x0a|\0\0\0\x0cJXL ", "JPEG XL", PICTURE),
        (rb"....(ftyp|styp|moov|mdat|wide\0|free\0)", "MP4", VIDEO),
        (rb"\x1a\x45\xdf\xa3", "Matroska", VIDEO),
        (rb"RIFF....AVI ", "AVI", VIDEO),
        (rb"FLV\x01", "FLV", VIDEO),
        (rb"\x30\x26\xb2\x75", "ASF", VIDEO),
        (rb"OggS", "Ogg", VIDEO),
        (rb"\0\0\x01\xba", "MPEG", VIDEO),
        (rb"(G.{187}){4}", "MPEG-TS", VIDEO),
        (rb"(....G.{187}){4}", "M2TS", VIDEO),
        (rb"ID3|\xff[\xf2\xf3\xfa\xfb]", "MP3", SOUND),
        (rb"RIFF....WAVE", "WAV", SOUND),
        (rb"fLaC", "FLAC", SOUND),
        (rb"%PDF", "PDF", "document"),
        (rb"PK\x03\x04", "ZIP", "archive"),
        (rb"version https://git-lfs", "Git LFS", "pointer"),
        (rb"#EXTM3U|ffconcat", "", "playlist"),
        (rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype html|html)", "HTML", "page"),
        (rb"[^\0-\x08\x0e-\x1f]+\Z", "", "text"),
    ]
]
UNKNOWN = Contents("", "unknown")


@contextmanager
def open_media(path: Path) -> Iterator[tuple[BinaryIO, Contents]]:
    """The file at its start, and what it holds."""
    try:
        if not stat.S_ISREG(path.stat().st_mode):  # opening a pipe would wait for a writer
            raise UnreadableError("not a regular file")
        with path.open("rb") as file:
            if not (head := file.read(1024)):
                raise UnreadableError("the file is empty")
            file.seek(0)
            yield file, next((found for start, found in _SIGNATURES if start.match(head)), UNKNOWN)
    except OSError as error:
        raise UnreadableError(error.strerror or str(error)) from None


def mislabelled(contents: Contents, expected: str) -> UnreadableError:
    if contents is UNKNOWN:
        return UnreadableError(f"not {expected} in any known format")
    return UnreadableError(f"not {expected} that can be read: its content is {contents}")
