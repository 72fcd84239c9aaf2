"""Parquet tables that carry their format version."""

from pathlib import Path

import pandas as pd

from ringpass.common.errors import require_format
from ringpass.common.files import replacing

TABLE_FORMAT = 1


def write_table(table: pd.DataFrame, path: Path) -> None:
    table = table.copy(deep=False)
    table.attrs = {"ringpass_format": TABLE_FORMAT}
    with replacing(path) as partial:
        table.to_parquet(partial, index=False, write_page_checksum=True)


def read_table(path: Path) -> pd.DataFrame:
    table = pd.read_parquet(path, page_checksum_verification=True)
    require_format(table.attrs.pop("ringpass_format", None), TABLE_FORMAT, str(path))
    return table
