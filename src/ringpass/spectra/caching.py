"""From a cache of crops to a cache of their representations, in float16."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

import numpy as np
import torch

from ringpass.common.hashing import hash_value, seed_from
from ringpass.common.parallel import ordered_map
from ringpass.datasets.cache import Cache, CacheInfo
from ringpass.datasets.crops import Crops
from ringpass.datasets.labels import real_of
from ringpass.datasets.packing import WHOLE, Share, pack
from ringpass.media.augment import augment
from ringpass.spectra.representations import REPRESENTATIONS, join_stored
from ringpass.spectra.settings import SpectraSettings

_CROPS_AT_ONCE = 64


def pack_spectra(
    folder: Path,
    source: Cache,
    settings: SpectraSettings,
    recipe: str,
    threads: int,
    previous: Path | None = None,
    share: Share = WHOLE,
) -> Cache:
    size = source.info.crop.options["size"]
    representations = [REPRESENTATIONS.build(part, size) for part in settings.representation]
    info = CacheInfo(
        recipe=hash_value(recipe, source.info.recipe),
        dtype="float16",
        shape=join_stored([own.example() for own in representations]).shape[1:],
        crop=source.info.crop,
        representation=[REPRESENTATIONS.resolve(part) for part in settings.representation],
    )
    for own in representations:
        own.load_pretrained()
        own.use(torch.accelerator.current_accelerator(check_available=True))
    content_of = source.files.set_index("path")["content"].to_dict()
    seeds = {content: content_of[real_of(path)] for path, content in content_of.items()}

    def encode(contents: list[str]) -> list[Crops]:
        files = [_with_copies(source[content], settings, seeds[content]) for content in contents]
        if not (arrays := [array for crops in files for array in crops.arrays]):
            return files
        batches = torch.from_numpy(np.stack(arrays)).split(_CROPS_AT_ONCE)
        stored = (join_stored([own.encode(batch) for own in representations]) for batch in batches)
        encoded = (row for batch in stored for row in batch.numpy())
        return [replace(crops, arrays=list(islice(encoded, len(crops.arrays)))) for crops in files]

    def make(contents: list[str], most: int) -> Iterable[Crops]:
        step = max(1, min(most, len(contents) // (4 * threads)))
        tasks = (contents[start : start + step] for start in range(0, len(contents), step))
        return chain.from_iterable(ordered_map(encode, tasks, threads))

    with torch.backends.cudnn.flags(enabled=True, allow_tf32=False):  # as in scoring
        return pack(folder, source.files, info, make, previous=previous, share=share)


def _with_copies(crops: Crops, settings: SpectraSettings, seed: str) -> Crops:
    """`seed` is the content of a synthetic fake's real, so that the two are changed alike."""
    if not settings.augment:
        return crops
    arrays, rows = list(crops.arrays), [row | {"copy": 0} for row in crops.rows]
    rng = np.random.default_rng(seed_from(seed))
    for copy in range(1, settings.copies + 1):
        for pixels, row in zip(crops.arrays, crops.rows, strict=True):
            if row["main"]:
                arrays.append(augment(pixels, settings.augment, rng))
                rows.append(row | {"copy": copy})
    return replace(crops, arrays=arrays, rows=rows)
