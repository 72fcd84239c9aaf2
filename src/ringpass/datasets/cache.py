"""Reading a cache: same-shaped arrays in a few large shards, and tables that index them."""

from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ringpass.common.errors import DamagedError, require_format
from ringpass.common.files import read_json
from ringpass.common.hashing import checksum
from ringpass.common.settings import Part, Settings, Several
from ringpass.datasets.crops import OK, Crops
from ringpass.datasets.labels import SPLITS
from ringpass.datasets.tables import read_table

CACHE_FORMAT = 1
FILE_OUTCOME = ["status", "reason", "codec"]


class CacheInfo(Settings):
    format: int = CACHE_FORMAT
    recipe: str  # hash of all that turned a file into arrays: equal recipes give equal arrays
    dtype: Literal["uint8", "float16"]
    shape: tuple[int, ...]  # of one array
    crop: Part  # `images` or `faces` with its settings: what a model must repeat on new files
    representation: Several[Part] | None = None  # set in a spectra cache


class Cache:
    """`files` has one row per source file, and `rows` one per array."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        info = read_json(folder / "cache.json")
        require_format(info.get("format"), CACHE_FORMAT, str(folder))
        self.info = CacheInfo.model_validate(info)
        self.files = read_table(folder / "files.parquet")
        self.crops = read_table(folder / "crops.parquet")  # by content: copies of a file share them

    @cached_property
    def rows(self) -> pd.DataFrame:
        """Without the augmented copies, which are for training alone."""
        rows = self._rows_and_copies
        return rows[rows["copy"] == 0] if "copy" in rows else rows

    def rows_by_split(self, files: pd.DataFrame) -> dict[str, pd.DataFrame]:
        """The rows of each split, where `files` gives the `split` of each `path`.

        Only a `main` face is trained on: in a fake clip, the others are often real.
        """
        trainable = self._rows_and_copies[self._rows_and_copies["main"]]
        pools = {name: trainable if name == "train" else self.rows for name in SPLITS}
        return {
            name: rows[rows["path"].isin(files["path"][files["split"] == name])]
            for name, rows in pools.items()
        }

    def read(self, rows: pd.DataFrame) -> NDArray[Any]:
        return self._arrays(list(rows["shard"]), list(rows["offset"]))

    def __contains__(self, content: str) -> bool:
        return content in self._outcomes

    def __getitem__(self, content: str) -> Crops:
        """All that is stored of one file."""
        outcome = self._outcomes[content]
        if outcome["status"] != OK:
            return Crops(**outcome)
        positions = self._positions[content]
        columns = {name: values[positions].tolist() for name, values in self._columns.items()}
        arrays = list(self._arrays(columns.pop("shard"), columns.pop("offset")))
        rows = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
        return Crops(arrays, rows, **outcome)

    @cached_property
    def _rows_and_copies(self) -> pd.DataFrame:
        files = self.files.drop(columns=["status", "reason"])
        return files.merge(self.crops.drop(columns="checksum"), on="content")

    @cached_property
    def _outcomes(self) -> dict[str, dict[str, Any]]:
        outcomes = self.files.drop_duplicates("content").set_index("content")
        return outcomes[FILE_OUTCOME].to_dict("index")

    @cached_property
    def _positions(self) -> dict[str, NDArray[np.intp]]:
        return self.crops.groupby("content").indices

    @cached_property
    def _columns(self) -> dict[str, NDArray[Any]]:
        names = self.crops.columns.drop(["content", "checksum"])
        return {name: self.crops[name].to_numpy() for name in names}

    @cached_property
    def _checksums(self) -> dict[str, NDArray[np.int64]]:
        """Of each shard's arrays, in their order."""
        return {shard: own.to_numpy() for shard, own in self.crops.groupby("shard")["checksum"]}

    def _arrays(self, shards: list[str], offsets: list[int]) -> NDArray[Any]:
        """Read, not mapped: mapped pages would count as this process's memory, and add up."""
        arrays = np.empty((len(shards), *self.info.shape), self.info.dtype)
        for array, shard, offset in zip(arrays, shards, offsets, strict=True):
            path = self.folder / f"{shard}.bin"
            with suppress(FileNotFoundError), path.open("rb", buffering=0) as file:
                file.seek(offset * array.nbytes)
                whole = file.readinto(array) == array.nbytes
                if whole and checksum(array) == self._checksums[shard][offset]:
                    continue
            raise DamagedError(path)
        return arrays
