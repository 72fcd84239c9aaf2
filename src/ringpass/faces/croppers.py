"""The two ways from a file to square crops, for caches and for scoring new files alike."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

import pandas as pd

from ringpass.common.hashing import require_unchanged
from ringpass.common.parallel import forked_map
from ringpass.common.settings import Part, validate
from ringpass.datasets.cache import Cache, CacheInfo
from ringpass.datasets.crop_settings import ImageSettings
from ringpass.datasets.crops import Crops, crop_images
from ringpass.datasets.packing import WHOLE, Share, pack
from ringpass.faces.settings import FaceSettings


def build_cropper(crop: Part) -> Callable[[Path], Crops]:
    if crop.name == "faces":
        from ringpass.faces.cropping import crop_faces  # whole images need no MTCNN

        return partial(crop_faces, settings=validate(FaceSettings, crop.options, "faces"))
    return partial(crop_images, settings=validate(ImageSettings, crop.options, "images"))


def pack_crops(
    folder: Path,
    files: pd.DataFrame,
    root: Path,
    crop: Part,
    recipe: str,
    threads: int,
    previous: Path | None = None,
    share: Share = WHOLE,
) -> Cache:
    """Crop `files`, whose paths start from `root`, into a cache in `folder`."""
    cropper, size = build_cropper(crop), crop.options["size"]
    path_of = dict(zip(files["content"], files["path"], strict=True))

    def crop_one(content: str) -> Crops:
        crops = cropper(path := root / path_of[content])
        require_unchanged(path, content)
        return crops

    def make(contents: list[str], most: int) -> Iterable[Crops]:
        batch = max(1, min(most, len(contents) // (4 * threads)))
        return forked_map(crop_one, contents, threads, batch, lambda own: root / path_of[own])

    info = CacheInfo(recipe=recipe, dtype="uint8", shape=(size, size, 3), crop=crop)
    return pack(folder, files, info, make, previous=previous, share=share)
