"""The folder that a download fills, and what it can take over from earlier downloads."""

import shutil
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tqdm import tqdm

from ringpass.common.errors import RingpassError
from ringpass.common.files import link_or_copy, read_json, write_json
from ringpass.common.progress import progress


@dataclass(frozen=True)
class DownloadFolder:
    """`root/files` gets the dataset, and `root/receipts` a list for each finished part of it."""

    root: Path
    scratch: Path  # for archives on their way, on the same disk
    earlier: tuple[Path, ...] = ()  # other such roots, whole or not

    @property
    def files(self) -> Path:
        return self.root / "files"

    def once(self, part: str, fetch: Callable[[], list[str]]) -> list[str]:
        """The names of a part's files. `fetch` writes them, unless some root has them all."""
        receipt = Path("receipts", f"{part}.json")
        for root in (self.root, *self.earlier):
            sizes = read_json(root / receipt) if (root / receipt).exists() else {}
            if sizes and all(_size(root / "files" / name) == sizes[name] for name in sizes):
                for name in progress(sizes, "linking", unit="file"):
                    self._link(root, name)
                break
        else:
            sizes = {name: _size(self.files / name) for name in sorted(fetch())}
        write_json(self.root / receipt, sizes)
        return list(sizes)

    def reuse(self, name: str, size: int, crc: int) -> bool:
        """Put this very file in place, if some root has it."""
        for root in (self.root, *self.earlier):
            path = root / "files" / name
            if _size(path) == size and _crc(path) == crc:
                self._link(root, name)
                return True
        return False

    def require_room(self, size: int, purpose: str) -> None:
        free = shutil.disk_usage(self.root).free
        if size > free:
            raise RingpassError(
                f"{purpose} needs {in_bytes(size)} of disk, but {self.root} has {in_bytes(free)} "
                "free: make room, or move the study to a larger disk"
            )

    def _link(self, root: Path, name: str) -> None:
        if root != self.root:
            link_or_copy(root / "files" / name, self.files / name)


def in_bytes(size: int) -> str:
    return tqdm.format_sizeof(size, "B")


def byte_bar(what: str, total: int | None, done: int = 0) -> Any:
    return progress((), what, total=total, initial=done, unit="B", unit_scale=True)


def _crc(path: Path) -> int:
    crc = 0
    with path.open("rb") as file:
        while chunk := file.read(1 << 20):
            crc = zlib.crc32(chunk, crc)
    return crc


def _size(path: Path) -> int | None:
    try:
        return path.lstat().st_size
    except (FileNotFoundError, NotADirectoryError):
        return None
