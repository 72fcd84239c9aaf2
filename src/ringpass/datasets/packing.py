"""Writing a cache, doing only the work that no earlier run has done.

Files are sorted by content hash and a shard ends at each hash that its span divides. So the shards
depend on the files alone, not on the order they came in, and a new file changes one shard.
"""

import math
from collections.abc import Callable, Iterable
from itertools import chain, islice
from pathlib import Path

import numpy as np
import pandas as pd

from ringpass.common.files import link_or_copy, read_json, replacing, write_json
from ringpass.common.hashing import hash_value
from ringpass.common.parallel import forked_map, ordered_map
from ringpass.common.progress import name_some, progress, say
from ringpass.datasets.cache import FILE_OUTCOME, Cache, CacheInfo
from ringpass.datasets.crops import OK, UNREADABLE, Crops
from ringpass.datasets.labels import CLASS_NAMES, from_video
from ringpass.datasets.tables import read_table, write_table

SHARD_BYTES = 256 * 2**20  # on average, at most
_TASK_BYTES = 2**20  # small files go to a worker several at a time


def pack(
    folder: Path,
    files: pd.DataFrame,
    info: CacheInfo,
    make: Callable[[list[str]], Iterable[Crops]],
    *,
    threads: int,
    previous: Path | None = None,
    base: Cache | None = None,
    forked: bool = False,
) -> Cache:
    """Store what `make` gives for the contents of `files`, a few at a time, beside all of `base`.

    Shards that a killed run finished in `folder` are kept, and so is whatever `previous` holds of
    these files under the same recipe.
    """
    old = _open_if_alike(previous, info)
    file_bytes = _file_bytes(files, info)
    shards = {
        hash_value(info.recipe, contents): contents
        for contents in _chunk(files["content"], max(1, SHARD_BYTES // file_bytes))
    }
    for name in shards:
        if old and (old.folder / f"{name}.parquet").exists():
            _link_shard(name, old.folder, folder)
    # A file may have failed by its name or by a passing fault, which its content does not show.
    failed = set(old.files["content"][old.files["status"] == UNREADABLE]) if old else set()
    missing = {
        name: contents
        for name, contents in shards.items()
        if not (folder / f"{name}.parquet").exists() or not failed.isdisjoint(contents)
    }
    todo = [content for contents in missing.values() for content in contents]
    fresh = {content for content in todo if old is None or content not in old or content in failed}
    say(f"{len(fresh)} files to process, {sum(map(len, shards.values())) - len(fresh)} reused")

    def get(contents: list[str]) -> list[Crops]:
        new = [content for content in contents if content in fresh]
        made = dict(zip(new, make(new), strict=True))
        return [made[c] if old is None or c in made else old[c] for c in contents]

    step = max(1, min(_TASK_BYTES // file_bytes, len(todo) // (4 * threads), 64))
    tasks = [todo[start : start + step] for start in range(0, len(todo), step)]
    made = chain.from_iterable((forked_map if forked else ordered_map)(get, tasks, threads))
    results = iter(progress(made, "files", total=len(todo), unit="file"))
    for name, contents in missing.items():
        _write_shard(folder, name, zip(contents, islice(results, len(contents)), strict=True))
    next(results, None)  # lets the progress bar finish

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


def _link_shard(name: str, source: Path, target: Path) -> None:
    for suffix in (".bin", ".parquet"):
        link_or_copy(source / (name + suffix), target / (name + suffix))


def _write_shard(folder: Path, name: str, results: Iterable[tuple[str, Crops]]) -> None:
    """The table is written last: its presence says that the shard is whole."""
    records = []
    with replacing(folder / f"{name}.bin") as partial, partial.open("wb") as shard:
        for content, crops in results:
            shard.writelines(np.ascontiguousarray(array).data for array in crops.arrays)
            outcome = {key: getattr(crops, key) for key in FILE_OUTCOME}
            records.append({"content": content, **outcome, "rows": crops.rows})
    write_table(pd.DataFrame(records), folder / f"{name}.parquet")


def _write_index(folder: Path, files: pd.DataFrame, shards: list[str], base: Cache | None) -> None:
    outcomes, crops = [], []
    for name in shards:
        table = read_table(folder / f"{name}.parquet")
        outcomes.append(table[["content", *FILE_OUTCOME]])
        rows = [
            {"content": content, **row, "shard": name}
            for content, file_rows in zip(table["content"], table["rows"], strict=True)
            for row in file_rows
        ]
        if rows:
            crops.append(pd.DataFrame(rows).assign(offset=range(len(rows))))
    files = files.drop(columns=FILE_OUTCOME, errors="ignore").merge(
        pd.concat(outcomes), on="content"
    )
    if base:
        for name in base.crops["shard"].unique():
            _link_shard(name, base.folder, folder)
        files, crops = pd.concat([base.files, files]), [base.crops, *crops]
    no_crops = pd.DataFrame(columns=["content", "frame", "track", "main", "shard", "offset"])
    no_crops = no_crops.astype({"content": str, "main": bool, "shard": str})
    write_table(files, folder / "files.parquet")
    write_table(pd.concat(crops or [no_crops]), folder / "crops.parquet")
