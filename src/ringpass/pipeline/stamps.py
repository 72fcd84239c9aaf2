"""A stamp says what made an output folder and what it holds. It has no time, path or host in it."""

from dataclasses import asdict, dataclass
from pathlib import Path

from ringpass.common.files import read_json, write_json
from ringpass.common.hashing import hash_file, hash_value

STAMP, SHARD = "stamp.json", ".bin"


@dataclass(frozen=True)
class Stamp:
    key: str  # of the settings, code and inputs
    content: str  # of the files: later stages depend on this alone
    files: dict[str, tuple[int, str]]  # size and hash


def read_stamp(folder: Path, spare_shards: bool = False) -> Stamp | None:
    """None unless the folder is whole, if need be but for its shards and their tables."""
    if (stamp := _parse(folder)) is None:
        return None
    sizes = (
        (name, size)
        for name, (size, _) in stamp.files.items()
        if not (spare_shards and name.rpartition(".")[0] + SHARD in stamp.files)
    )
    try:
        whole = all((folder / name).stat().st_size == size for name, size in sizes)
    except FileNotFoundError:
        return None
    return stamp if whole else None


def stamped_files(folder: Path) -> dict[str, tuple[int, str]]:
    """What the folder should hold."""
    return stamp.files if (stamp := _parse(folder)) else {}


def _parse(folder: Path) -> Stamp | None:
    try:
        return Stamp(**read_json(folder / STAMP))
    except (FileNotFoundError, ValueError, TypeError):
        return None


def write_stamp(folder: Path, key: str, previous: Path | None) -> None:
    """Files that are links to those of `previous` are not read again."""
    old = read_stamp(previous) if previous else None
    files = {}
    for path in sorted(folder.rglob("*")):
        name = path.relative_to(folder).as_posix()
        if not path.is_file() or name == STAMP:
            continue
        if previous and old and name in old.files and path.samefile(previous / name):
            files[name] = old.files[name]
        else:
            files[name] = (path.stat().st_size, hash_file(path))
    write_json(folder / STAMP, asdict(Stamp(key, hash_value(files), files)))
