"""Fetching a dataset into a folder. What an earlier download holds is not fetched again."""

import hashlib
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from ringpass.common.errors import RingpassError
from ringpass.common.hashing import hash_value
from ringpass.common.progress import say
from ringpass.datasets.demo_media import DEMO_MEDIA
from ringpass.datasets.download_folder import DownloadFolder, byte_bar, in_bytes
from ringpass.datasets.open_sets import ARCHIVES, Archive, forensynths_volumes
from ringpass.datasets.patterns import may_take, require_matches
from ringpass.datasets.remote_zip import RemoteZip
from ringpass.datasets.selection import Selection
from ringpass.datasets.source_settings import SourceSettings
from ringpass.datasets.transfer import Remote
from ringpass.datasets.unpack import (
    extract,
    missing_members,
    size_of,
    unpack,
    unpacking,
    zip_members,
)
from ringpass.datasets.wheels import download_wheel


def download(source: SourceSettings, folder: DownloadFolder) -> None:
    try:
        if source.url and source.sha256:
            _archives([Archive(source.url, "sha256", source.sha256.lower())], source, folder)
        elif source.builtin in ARCHIVES:
            _archives(ARCHIVES[source.builtin], source, folder)
        elif source.builtin in DEMO_MEDIA:
            for wheel in DEMO_MEDIA[source.builtin]:
                folder.once(hash_value(wheel), partial(download_wheel, wheel, folder.files))
        else:
            part = hash_value(source.builtin, source.include, source.exclude)
            folder.once(part, partial(_members, forensynths_volumes(), source, folder))
    except OSError as error:
        raise RingpassError(f"the download cannot be stored in {folder.root}: {error}") from None


def _members(
    volumes: dict[str, list[str]], selection: Selection, folder: DownloadFolder
) -> list[str]:
    """Only the selected members of some zips, each zip into a folder of its own."""
    require_matches(selection, [], volumes)
    zips, members = {}, {}
    for top, urls in volumes.items():
        if may_take(selection, top):
            say(f"reading the index of {urls[0]}")
            with unpacking(urls[0]):
                zips[top] = RemoteZip(urls)
                members[top] = {f"{top}/{n}": m for n, m in zip_members(zips[top]).items()}
    names = [name for top in members for name in members[top]]
    require_matches(selection, names, volumes.keys() - zips)

    taken = {top: {n: m for n, m in members[top].items() if selection.takes(n)} for top in zips}
    missing = {top: missing_members(taken[top], folder) for top in zips}
    folder.require_room(sum(map(size_of, missing.values())), "the selection")
    for top, zipped in zips.items():
        size = size_of(missing[top])
        say(f"downloading {len(missing[top])} files of {top}, {in_bytes(size)}")
        with unpacking(volumes[top][0]), zipped:
            extract(zipped, zipped.in_runs(missing[top]), folder.files / top, size)
    return [name for top in taken for name in taken[top]]


def _archives(archives: Sequence[Archive], selection: Selection, folder: DownloadFolder) -> None:
    """Each is unpacked in full, so that a wider selection need not fetch it again."""
    if known := [name for archive in archives for name in archive.folders]:
        require_matches(selection, [], known)
    names: list[str] = []
    skipped: list[str] = []
    for archive in archives:
        if archive.folders and not any(may_take(selection, name) for name in archive.folders):
            skipped += archive.folders
        else:
            names += folder.once(archive.digest, partial(_archive, archive, folder))
    require_matches(selection, names, skipped)


def _archive(archive: Archive, folder: DownloadFolder) -> list[str]:
    remote, path = Remote(archive.url), folder.scratch / f"{archive.digest}.archive"
    with path.open("ab") as file:
        if remote.size and file.tell() < remote.size:
            # Media hardly compresses, so it unpacks to about the archive's size.
            folder.require_room(2 * remote.size - file.tell(), f"{archive.url}, unpacked too,")
        say(f"downloading {archive.url}")
        with byte_bar("downloading", remote.size, file.tell()) as bar:
            for chunk in remote.stream(file.tell(), remote.size):
                bar.update(file.write(chunk))
    _require_digest(archive, path)
    with unpacking(archive.url):
        names = unpack(path, folder)
    path.unlink()
    return names


def _require_digest(archive: Archive, path: Path) -> None:
    with path.open("rb") as file:
        digest = hashlib.new(archive.algorithm, usedforsecurity=False)
        found = hashlib.file_digest(file, lambda: digest).hexdigest()
    if found != archive.digest:
        path.unlink()  # or every later run would resume from these bytes
        doubt = (
            f"; that hash is second-hand, from {archive.second_hand}, and may itself be wrong: "
            "if so, download the set yourself and give its folder as `path`"
        )
        raise RingpassError(
            f"what {archive.url} sent has the {archive.algorithm} {found}, not {archive.digest}"
            f"{doubt if archive.second_hand else ''}"
        )
