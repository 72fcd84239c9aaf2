"""Face crops of loose files, outside any study."""

from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from ringpass.common.hashing import hash_file, hash_value
from ringpass.common.parallel import available_cores
from ringpass.common.settings import Part
from ringpass.datasets.cache import Cache
from ringpass.datasets.tables import write_table
from ringpass.faces.croppers import pack_crops
from ringpass.faces.cropping import BOX
from ringpass.faces.settings import FaceSettings
from ringpass.media.kinds import expand, require_utf8
from ringpass.pipeline.code import code_digest


def extract_faces(paths: Iterable[Path], settings: FaceSettings, out: Path) -> Cache:
    """Write a cache and `faces.parquet` to `out`. Files that it already holds are not decoded."""
    ours = {
        path.resolve() for kind in ("*.bin", "*.parquet", "cache.json") for path in out.glob(kind)
    }
    sources = [path.absolute() for path in expand(paths) if path.resolve() not in ours]
    files = pd.DataFrame(
        {"path": [require_utf8(str(path)) for path in sources], "content": map(hash_file, sources)}
    )
    old_shards = set(Cache(out).crops["shard"]) if (out / "cache.json").exists() else set()
    crop = Part(name="faces", **settings.model_dump())
    recipe = hash_value(crop.model_dump(), code_digest("ringpass.faces.croppers"))
    cache = pack_crops(out, files, Path(), crop, recipe, available_cores(), previous=out)
    columns = ["path", "frame", "track", *BOX, "confidence", "shard", "offset"]
    write_table(cache.rows.reindex(columns=columns), out / "faces.parquet")
    for shard in old_shards - set(cache.crops["shard"]):
        for suffix in (".parquet", ".bin"):
            (out / (shard + suffix)).unlink(missing_ok=True)
    return cache
