"""Writing a cache, doing only the work that no earlier run has done.

Files are sorted by content hash and a shard ends at each hash that its span divides. So the shards
depend on the files alone, not on the order they came in, and a new file changes one shard.
"""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd

from ringpass.common.errors import DamagedError
from ringpass.common.files import link_or_copy, read_json, replacing, write_json
from ringpass.common.hashing import checksum, hash_value
from ringpass.common.progress import name_some, progress, say
from ringpass.datasets.cache import FILE_OUTCOME, Cache, CacheInfo
from ringpass.datasets.crops import OK, UNREADABLE, Crops
from ringpass.datasets.labels import CLASS_NAMES, from_video
from ringpass.datasets.tables import read_table, write_table

SHARD_BYTES = 256 * 2**20  # on average, at most
_TASK_BYTES = 2**20  # small files go to a worker several at a time
# From contents to their crops, in that order. It is told the most to give a worker at once.
Maker = Callable[[list[str], int], Iterable[Crops]]


@dataclass(frozen=True)
class Share:
    """The shards that one of several jobs makes, and where other jobs have left theirs."""

    number: int = 1
    count: int = 1
    others: tuple[Path, ...] = ()


WHOLE = Share()


def pack(
    folder: Path,
    files: pd.DataFrame,
    info: CacheInfo,
    make: Maker,
    *,
    previous: Path | None = None,
    base: Cache | None = None,
    share: Share = WHOLE,
) -> Cache:
    """Store what `make` gives for the contents of `files`, beside all of `base`.

    Shards that a killed run finished in `folder` are kept, and so is whatever `previous` holds of
    these files under the same recipe.
    """
    old, file_bytes = _open_if_alike(previous, info), _file_bytes(files, info)
    chunks = _chunk(files["content"], max(1, SHARD_BYTES // file_bytes))
    shards = {hash_value(info.recipe, own): own for own in chunks[share.number - 1 :: share.count]}
    # A file may have failed by its name or by a passing fault, which its content does not show.
    failed = set(old.files["content"][old.files["status"] == UNREADABLE]) if old else set()
    missing = {}
    for name, contents in shards.items():
        sources = [folder, *share.others, *([old.folder] if old else [])]
        if old and not failed.isdisjoint(contents):
            sources = [source for source in sources if source != old.folder]
        source = next((source for source in sources if _has_shard(source, name)), None)
        if source is None:
            missing[name] = contents
        elif source != folder:
            _link_shard(name, source, folder)

    todo = [content for contents in missing.values() for content in contents]
    redone = failed | _lost(old) if old else failed
    fresh = {content for content in todo if old is None or content not in old or content in redone}
    say(f"{len(fresh)} files to process, {sum(map(len, shards.values())) - len(fresh)} reused")
    made = iter(make([c for c in todo if c in fresh], max(1, min(_TASK_BYTES // file_bytes, 64))))
    every = (next(made) if old is None or c in fresh else old[c] for c in todo)
    results = iter(progress(every, "files", total=len(todo), unit="file"))
    for name, contents in missing.items():
        _write_shard(folder, name, zip(contents, islice(results, len(contents)), strict=True))
    for ended in (results, made):
        next(ended, None)  # lets the progress bar and the workers finish

    _write_index(folder, files, list(shards), base)
    write_json(folder / "cache.json", info.model_dump())
    return Cache(folder)


def describe_outcomes(cache: Cache) -> str:
    """How many crops there are, and which files gave none: by class, where they have one."""
    files = cache.files
    lines = [f"{len(cache.rows)} crops from {(files['status'] == OK).sum()} of {len(files)} files"]
    kinds = files["status"]
    if "label" in files:
        kinds = kinds + ", " + files["label"].map(dict(enumerate(CLASS_NAMES)))
    for kind, paths in files["path"][files["status"] != OK].groupby(kinds):
        lines.append(f"  {kind}: {name_some(list(paths))}")
    return "\n".join(lines)


def _open_if_alike(folder: Path | None, info: CacheInfo) -> Cache | None:
    if folder is None or not (folder / "cache.json").exists():
        return None
    return Cache(folder) if read_json(folder / "cache.json")["recipe"] == info.recipe else None


def _file_bytes(files: pd.DataFrame, info: CacheInfo) -> int:
    crop = info.crop.options
    frames = crop["frames"] if any(map(from_video, files["path"])) else 1
    tiles = crop["max_tiles"] if crop.get("fit") == "tiles" else 1
    return frames * tiles * math.prod(info.shape) * np.dtype(info.dtype).itemsize


def _chunk(contents: Iterable[str], span: int) -> list[list[str]]:
    chunks: list[list[str]] = [[]]
    for content in sorted(set(contents)):
        chunks[-1].append(content)
        if int(content[-8:], 16) % span == 0:
            chunks.append([])
    return [chunk for chunk in chunks if chunk]


def _has_shard(folder: Path, name: str) -> bool:
    return all((folder / (name + suffix)).exists() for suffix in (".bin", ".parquet"))


def _lost(cache: Cache) -> set[str]:
    """The contents of shards that were deleted as damaged."""
    gone = [name for name in cache.crops["shard"].unique() if not _has_shard(cache.folder, name)]
    return set(cache.crops["content"][cache.crops["shard"].isin(gone)])


def _link_shard(name: str, source: Path, target: Path) -> None:
    for suffix in (".bin", ".parquet"):
        link_or_copy(source / (name + suffix), target / (name + suffix))


def _write_shard(folder: Path, name: str, results: Iterable[tuple[str, Crops]]) -> None:
    """The table is written last: its presence says that the shard is whole."""
    records = []
    with replacing(folder / f"{name}.bin") as partial, partial.open("wb") as shard:
        for content, crops in results:
            arrays = [np.ascontiguousarray(array) for array in crops.arrays]
            shard.writelines(array.data for array in arrays)
            rows = [r | {"checksum": checksum(a)} for r, a in zip(crops.rows, arrays, strict=True)]
            outcome = {key: getattr(crops, key) for key in FILE_OUTCOME}
            records.append({"content": content, **outcome, "rows": rows})
    write_table(pd.DataFrame(records), folder / f"{name}.parquet")


def _write_index(folder: Path, files: pd.DataFrame, shards: list[str], base: Cache | None) -> None:
    outcomes, crops = [], []
    for name in shards:
        try:
            table = read_table(path := folder / f"{name}.parquet")
        except (ValueError, OSError):  # such as an empty one, after a power cut
            raise DamagedError(path) from None
        outcomes.append(table[["content", *FILE_OUTCOME]])
        rows = [
            {"content": content, **row, "shard": name}
            for content, file_rows in zip(table["content"], table["rows"], strict=True)
            for row in file_rows
        ]
        if rows:
            crops.append(pd.DataFrame(rows).assign(offset=range(len(rows))))
    outcomes = outcomes or [pd.DataFrame(columns=["content", *FILE_OUTCOME], dtype=str)]
    files = files.drop(columns=FILE_OUTCOME, errors="ignore")
    files = files.merge(pd.concat(outcomes), on="content")
    if base:
        for name in base.crops["shard"].unique():
            _link_shard(name, base.folder, folder)
        files, crops = pd.concat([base.files, files]), [base.crops, *crops]
    columns = ["content", "frame", "track", "main", "checksum", "shard", "offset"]
    no_crops = pd.DataFrame(columns=columns).astype({"content": str, "main": bool, "shard": str})
    write_table(files, folder / "files.parquet")
    write_table(pd.concat(crops or [no_crops]), folder / "crops.parquet")
