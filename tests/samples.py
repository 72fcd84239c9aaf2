"""Tiny media for tests, made from noise and from the portrait that matplotlib ships."""

from functools import cache
from pathlib import Path

import av
import numpy as np
from matplotlib.cbook import get_sample_data
from PIL import Image

from ringpass.common.settings import Part
from ringpass.datasets.crop_settings import ImageSettings
from ringpass.datasets.listing import list_folder
from ringpass.datasets.manifest import build_manifest
from ringpass.datasets.settings import IndexSettings
from ringpass.faces.croppers import pack_crops

TINY_FEATURES = {"name": "features", "backbone": "test_vit", "side": 32, "pretrained": False}


@cache
def portrait(width=96):
    with Image.open(get_sample_data("grace_hopper.jpg", asfileobj=False)) as image:
        return np.asarray(image.crop((100, 60, 420, 380)).resize((width, width)))


def scene(*corners, size=(128, 160), width=96):
    """A grey frame with the portrait at each (top, left)."""
    frame = np.full((*size, 3), 110, np.uint8)
    for top, left in corners:
        frame[top : top + width, left : left + width] = portrait(width)
    return frame


def texture(seed, fake=False, size=32):
    """Smooth noise. A fake also has the checkerboard that up-convolution leaves."""
    coarse = np.random.default_rng(seed).integers(40, 216, (8, 8, 3), np.uint8)
    pixels = np.asarray(Image.fromarray(coarse).resize((size, size)), int)
    return (pixels + fake * 12 * (np.indices((size, size, 1)).sum(0) % 2)).clip(0, 255).astype("u1")


def save_image(path, pixels, **options):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).save(path, **options)
    return Path(path)


def save_video(path, frames, codec="libx264", prepare=None, rate=10, **options):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    with av.open(str(path), "w", options=options) as container:
        stream = container.add_stream(codec, rate)
        stream.height, stream.width = frames[0].shape[:2]
        stream.bit_rate = 2_000_000
        if prepare:
            prepare(stream)
        for frame in frames:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(np.ascontiguousarray(frame))))
        container.mux(stream.encode())
    return Path(path)


def texture_folder(folder, pairs=12):
    for n in range(pairs):
        save_image(folder / "real" / f"{n}.png", texture(n))
        save_image(folder / "fake" / f"{n}_fake.png", texture(n, fake=True))
    return folder


def clip_folder(folder, pairs=5):
    for n in range(pairs):
        frames = [scene((4 * n, 5 * t)) for t in range(4)]
        save_video(folder / "real" / f"{n:04}.mp4", frames)
        save_video(folder / "fake" / f"{n:04}_fake.mp4", [frame // 8 * 7 for frame in frames])
    return folder


def crop_cache(data, out, crop=None, previous=None, recipe="test", workers=1):
    manifest, _ = build_manifest(list_folder(data), IndexSettings(val_share=0.25))
    crop = crop or Part(name="images", **ImageSettings(size=32).model_dump())
    return pack_crops(out, manifest, data, crop, recipe, workers, previous)


def run_study(root, overrides=None):
    """Every stage, in this process, which saves each one its imports. Gives those that ran."""
    from ringpass.pipeline.job import run_stage
    from ringpass.pipeline.study import Study

    study, ran = Study(root, overrides), []
    for name, stage in study.graph.items():
        if name in study.needed and not study.is_current(stage):
            run_stage(study, name, 1)
            ran.append(name)
    return ran
