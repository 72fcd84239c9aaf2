"""Unpacking zip and tar archives. Nothing in one can land outside the target."""

import gzip
import lzma
import re
import shutil
import tarfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from ringpass.common.errors import RingpassError
from ringpass.common.files import replacing
from ringpass.common.progress import progress
from ringpass.datasets.download_folder import DownloadFolder, byte_bar

# zipfile raises RuntimeError for a member with a password, or packed by a method that it lacks.
_FAULTS = (
    zipfile.BadZipFile, tarfile.TarError, gzip.BadGzipFile, lzma.LZMAError, zlib.error, EOFError,
    RuntimeError, UnicodeDecodeError,
)  # fmt: skip


@contextmanager
def unpacking(url: str) -> Iterator[None]:
    try:
        yield
    except _FAULTS as error:
        cause = str(error).partition("\n")[0] or "it ends early"
        raise RingpassError(f"{url} cannot be unpacked: {cause}") from None


def unpack(archive: Path, folder: DownloadFolder) -> list[str]:
    """Unpack all of an archive; give the names of its files."""
    # Tar first: zipfile would also accept a tar whose last member is a zip.
    if tarfile.is_tarfile(archive):
        return _unpack_tar(archive, folder)
    if not zipfile.is_zipfile(archive):
        raise zipfile.BadZipFile("it is neither zip nor tar")
    with zipfile.ZipFile(archive) as zipped:
        members = zip_members(zipped)
        missing = missing_members(members, folder)
        folder.require_room(size_of(missing), "unpacking")
        extract(zipped, missing, folder.files, size_of(missing))
    return list(members)


def zip_members(zipped: zipfile.ZipFile) -> dict[str, zipfile.ZipInfo]:
    return {_inside(member.filename): member for member in zipped.infolist() if not member.is_dir()}


def missing_members(
    members: dict[str, zipfile.ZipInfo], folder: DownloadFolder
) -> list[zipfile.ZipInfo]:
    """Put in place those that are at hand already; give the rest."""
    named = progress(members.items(), "looking for files at hand", unit="file")
    return [
        member for name, member in named if not folder.reuse(name, member.file_size, member.CRC)
    ]


def size_of(members: Iterable[zipfile.ZipInfo]) -> int:
    return sum(member.file_size for member in members)


def extract(
    zipped: zipfile.ZipFile, members: Iterable[zipfile.ZipInfo], target: Path, size: int
) -> None:
    """A file gets its name only once its CRC has held."""
    with byte_bar("writing", size) as bar:
        for member in members:
            with (
                zipped.open(member) as source,
                replacing(target / _inside(member.filename)) as partial,
                partial.open("wb") as file,
            ):
                shutil.copyfileobj(source, file)
            bar.update(member.file_size)


def _unpack_tar(archive: Path, folder: DownloadFolder) -> list[str]:
    with tarfile.open(archive) as tarred:
        members = {_inside(member.name): member for member in tarred if not member.isdir()}
        # A tar has no CRCs, so what a killed run left is overwritten; that takes no more room.
        new = (member for name, member in members.items() if not (folder.files / name).exists())
        folder.require_room(sum(member.size for member in new), "unpacking")
        with byte_bar("writing", sum(member.size for member in members.values())) as bar:
            for member in members.values():
                tarred.extract(member, folder.files, filter="data")  # which also judges links
                bar.update(member.size)
    return list(members)


def _inside(name: str) -> str:
    """A member's name, tidied. What would escape on Windows is refused everywhere."""
    if re.match(r"[/\\]|[a-zA-Z]:", name) or ".." in re.split(r"[/\\]", name):
        raise tarfile.TarError(f"its member {name!r} would land outside the folder")
    return "/".join(part for part in name.split("/") if part not in ("", "."))
