"""The two ways from a file to square crops, for caches and for scoring new files alike."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import pandas as pd

from ringpass.common.settings import Part, validate
from ringpass.datasets.cache import Cache, CacheInfo
from ringpass.datasets.crop_settings import ImageSettings
from ringpass.datasets.crops import Crops, crop_images
from ringpass.datasets.packing import pack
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
) -> Cache:
    """Crop `files`, whose paths start from `root`, into a cache in `folder`."""
    cropper, size = build_cropper(crop), crop.options["size"]
    path_of = dict(zip(files["content"], files["path"], strict=True))
    return pack(
        folder,
        files,
        CacheInfo(recipe=recipe, dtype="uint8", shape=(size, size, 3), crop=crop),
        lambda contents: [cropper(root / path_of[content]) for content in contents],
        threads=threads,
        previous=previous,
        forked=True,
    )
