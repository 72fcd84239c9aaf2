"""Finding outputs that are no longer as they were written, and seeing that they are made again."""

from collections.abc import Iterable
from pathlib import Path

from ringpass.common.errors import RingpassError
from ringpass.common.hashing import hash_file
from ringpass.common.progress import say
from ringpass.pipeline.stamps import SHARD, stamped_files
from ringpass.pipeline.study import Study


def find_damage(folder: Path, by_content: bool = True) -> list[Path]:
    """Shards go by size, and downloaded media not at all: each is checked as it is used."""
    damaged = []
    for name, (size, content) in stamped_files(folder).items():
        if name.startswith("files/") or not (path := folder / name).exists():
            continue
        is_read = by_content and not name.endswith(SHARD)
        if path.stat().st_size != size or (is_read and hash_file(path) != content):
            damaged.append(path)
    return damaged


def discard_resized(study: Study) -> None:
    """Before DVC reruns a stage, since it then parts the files from those in its cache."""
    for name in study.graph:
        for path in find_damage(study.output(name), by_content=False):
            say(f"note: {path} is damaged, and will be made again")
            discard(study, [path])


def refuse(study: Study, damaged: list[Path]) -> RingpassError:
    """The error for a stage that cannot go on, once the next run is set to mend it."""
    discard(study, damaged)
    return RingpassError(
        f"{damaged[0]} was damaged, and is deleted: run `dvc repro` or `snakemake --cores all` "
        "to make it again"
    )


def discard(study: Study, damaged: Iterable[Path]) -> None:
    """Under every name that it has. DVC would link a mended file back to the one in its cache."""
    for path in filter(Path.exists, damaged):
        if path.stat().st_nlink > 1:
            others = [
                *(study.root / "results").glob(f"caches/*/{path.name}"),
                *(study.root / "results").glob(f".scratch/*/*/*/{path.name}"),
                *(study.home / ".dvc/cache/files").glob("*/*/*"),
            ]
            for other in [other for other in others if other != path and other.samefile(path)]:
                other.unlink()
        path.unlink()
