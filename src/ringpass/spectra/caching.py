"""From a cache of crops to a cache of one representation of them, in float16."""

from dataclasses import replace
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

    def make(content: str) -> Crops:
        crops = source[content]
        if not crops.arrays:
            return crops
        encoded = representation.encode(torch.from_numpy(np.stack(crops.arrays)))
        return replace(crops, arrays=list(encoded.numpy()))

    return pack(folder, source.files, info, make, threads=threads, previous=previous)
