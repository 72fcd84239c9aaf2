"""From a cache of crops to a cache of one representation of them, in float16."""

from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np
import torch

from ringpass.common.hashing import hash_value
from ringpass.common.settings import Part
from ringpass.datasets.cache import Cache, CacheInfo
from ringpass.datasets.crops import Crops
from ringpass.datasets.packing import pack
from ringpass.spectra.representations import REPRESENTATIONS


def pack_spectra(
    folder: Path, source: Cache, part: Part, recipe: str, threads: int, previous: Path | None = None
) -> Cache:
    representation = REPRESENTATIONS.build(part, source.info.crop.options["size"])
    info = CacheInfo(
        recipe=hash_value(recipe, source.info.recipe),
        dtype="float16",
        shape=representation.example().shape[1:],
        crop=source.info.crop,
        representation=REPRESENTATIONS.resolve(part),
    )

    def make(contents: list[str]) -> list[Crops]:
        files = [source[content] for content in contents]
        if not (arrays := [array for crops in files for array in crops.arrays]):
            return files
        encoded = iter(representation.encode(torch.from_numpy(np.stack(arrays))).numpy())
        return [replace(crops, arrays=list(islice(encoded, len(crops.arrays)))) for crops in files]

    return pack(folder, source.files, info, make, threads=threads, previous=previous)
