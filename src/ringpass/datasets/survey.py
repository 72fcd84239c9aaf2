"""Measuring each of many files once: a table with a row per content."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from ringpass.common.errors import UnreadableError
from ringpass.common.hashing import require_unchanged
from ringpass.common.parallel import forked_map
from ringpass.common.progress import progress
from ringpass.datasets.tables import read_table, write_table

Measure = Callable[[Path], dict[str, Any]]


@dataclass(frozen=True)
class Survey:
    """Rows are kept in the folder `out`, and taken from `previous` if its `code` was the same."""

    root: Path  # where the files' paths start
    workers: int
    out: Path | None = None
    previous: Path | None = None
    code: str = ""

    def __call__(self, name: str, files: pd.DataFrame, measure: Measure) -> pd.DataFrame:
        """A file that cannot be read has only a `reason`, and is tried again the next time."""
        known = self._known(name)
        known = known[known["content"].isin(files["content"]) & (known["reason"] == "")]
        new = files[~files["content"].isin(known["content"])].drop_duplicates("content")
        todo = list(zip(new["content"], new["path"], strict=True))

        def row(file: tuple[str, str]) -> dict[str, Any]:
            content, path = file[0], self.root / file[1]
            try:
                measured = {"reason": "", **measure(path)}
            except UnreadableError as error:
                measured = {"reason": str(error)}
            require_unchanged(path, content)
            return {"content": content, **measured}

        batch = max(1, min(len(todo) // (8 * self.workers), 64))
        done = forked_map(row, todo, self.workers, batch, lambda file: self.root / file[1])
        rows = list(progress(done, name, total=len(todo), unit="file"))
        table = pd.concat([known, pd.DataFrame(rows)]) if rows else known
        table = table.assign(code=self.code).sort_values("content")
        # Built anew, so that no column or type is left over from files that are gone.
        held = [name for name in sorted(table) if table.empty or table[name].notna().any()]
        table = pd.DataFrame({name: table[name].tolist() for name in held}).astype({"content": str})
        if self.out:
            write_table(table, self.out / f"{name}.parquet")
        return table.drop(columns="code")

    def _known(self, name: str) -> pd.DataFrame:
        if self.previous and (path := self.previous / f"{name}.parquet").exists():
            table = read_table(path)
            if (table["code"] == self.code).all():
                return table
        return pd.DataFrame(columns=["content", "reason"], dtype=str)
