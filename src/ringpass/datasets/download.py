"""Fetching a dataset into a folder, checked against a pinned hash."""

import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory

import pooch

from ringpass.common.errors import RingpassError
from ringpass.common.progress import say
from ringpass.datasets.demo_media import DEMO_MEDIA, PLATFORM, Wheel


def download_archive(url: str, sha256: str, target: Path, scratch: Path) -> None:
    """Fetch a zip or tar archive and unpack it. Nothing in it can land outside `target`."""
    try:
        archive = pooch.retrieve(url, sha256.lower(), "archive", scratch, progressbar=True)
    except OSError as error:
        raise RingpassError(f"{url} cannot be downloaded: {error}") from None
    except ValueError:
        raise RingpassError(f"what {url} sent does not have the SHA-256 {sha256}") from None
    try:
        if zipfile.is_zipfile(archive):
            with zipfile.ZipFile(archive) as zipped:
                zipped.extractall(target)
        else:
            with tarfile.open(archive) as tarred:
                tarred.extractall(target, filter="data")
    except (tarfile.TarError, zipfile.BadZipFile) as error:
        cause = str(error).splitlines()[0]
        raise RingpassError(f"{url} cannot be unpacked as zip or tar: {cause}") from None


def download_builtin(name: str, target: Path) -> None:
    """Lay the demo's media out as `real/<source>/<file>`."""
    for wheel in DEMO_MEDIA[name]:
        with (
            TemporaryDirectory() as scratch,
            zipfile.ZipFile(_fetch(wheel, Path(scratch))) as zipped,
        ):
            for source, files in wheel.files.items():
                folder = target / "real" / source
                folder.mkdir(parents=True, exist_ok=True)
                for file in files:
                    (folder / file).write_bytes(zipped.read(f"{wheel.folder}/{file}"))


def _fetch(wheel: Wheel, folder: Path) -> Path:
    """Through pip, which knows the user's index. The wheel is never installed or run."""
    say(f"downloading {wheel.requirement}")
    pinned = folder / "requirements.txt"
    pinned.write_text(f"{wheel.requirement} --hash=sha256:{wheel.sha256}\n")
    command = [sys.executable, "-m", "pip", "download", "--no-deps", "--only-binary", ":all:"]
    command += [*PLATFORM, "--require-hashes", "-r", str(pinned), "--dest", str(folder)]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode:
        raise RingpassError(f"pip cannot download {wheel.requirement}:\n{result.stderr[-1000:]}")
    return next(folder.glob("*.whl"))
