"""Where stages are built, the locks that guard it, and what unfinished work takes up."""

import shutil
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from ringpass.common.progress import say
from ringpass.pipeline.study import Study

RUN_NAME = "RINGPASS_RUN"  # the variable by which the jobs of one Snakemake run know it
RUNNING, RESUMABLE, STALE = "running", "resumable", "stale"
_KEEP_ACROSS_KEYS = ("download", "images", "faces", "spectra")  # they work file by file


@dataclass(frozen=True)
class Leftover:
    stage: str
    state: str
    size: int  # in bytes, that deleting it would free
    freed: bool


def scratch_of(study: Study, stage: str = "") -> Path:
    """Beside the outputs, so that moving one into place is a rename."""
    return study.root / "results" / ".scratch" / stage


@contextmanager
def holding(scratch: Path, wait: bool = True, part: str = "") -> Iterator[None]:
    """A stage's scratch space, or one part's place in it. Parts run side by side, but not beside
    the whole. The operating system releases a lock when its holder dies, however that happens."""
    with ExitStack() as parts, ExitStack() as whole:
        whole.enter_context(_lock(scratch.with_name(f"{scratch.name}.lock"), wait))
        own = [scratch.with_name(f"{scratch.name}.{part}.lock")]
        for path in own if part else list(scratch.parent.glob(f"{scratch.name}.*.lock")):
            parts.enter_context(_lock(path, wait))
        if part:
            whole.close()
        yield


@contextmanager
def _lock(path: Path, wait: bool) -> Iterator[None]:
    lock = FileLock(path)
    try:
        lock.acquire(timeout=2 if wait else 0)
    except Timeout:
        if not wait:
            raise
        say(f"waiting for another process that is running {path.name.partition('.')[0]}")
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


def sweep(study: Study, free: tuple[str, ...] = ()) -> list[Leftover]:
    """All scratch space, after deleting what is in one of the states `free`."""
    found = []
    for scratch in sorted(scratch_of(study).glob("*/")):
        try:
            with holding(scratch, wait=False):
                for folder in sorted(scratch.iterdir()):
                    state = RESUMABLE if _would_resume(study, folder) else STALE
                    found.append(Leftover(scratch.name, state, _size(folder), state in free))
                    if state in free:
                        shutil.rmtree(folder) if folder.is_dir() else folder.unlink()
        except Timeout:
            found.append(Leftover(scratch.name, RUNNING, _size(scratch), False))
    return found


def _would_resume(study: Study, folder: Path) -> bool:
    stage = study.graph.get(folder.parent.name)
    if stage is None or study.settled([stage.name]):
        return False
    return stage.kind in _KEEP_ACROSS_KEYS or study.key(stage) in (None, folder.name)


def _size(top: Path) -> int:
    """A file that also has a name elsewhere takes no room of its own."""
    files = []
    for path in [top, *top.rglob("*")]:
        try:
            files += [path.stat()] if path.is_file() else []
        except FileNotFoundError:  # a running stage has moved it
            continue
    names = Counter(file.st_ino for file in files)
    return sum({f.st_ino: f.st_size for f in files if names[f.st_ino] == f.st_nlink}.values())
