"""What the benchmarks share: timing, printing, and media made from noise."""

import time

import numpy as np
import torch
from PIL import Image

from ringpass.common.parallel import available_cores
from ringpass.common.process import keep_freed_memory
from ringpass.common.settings import Part
from ringpass.datasets.crop_settings import ImageSettings
from ringpass.datasets.listing import list_folder
from ringpass.datasets.manifest import build_manifest
from ringpass.datasets.settings import IndexSettings
from ringpass.datasets.survey import Survey
from ringpass.faces.croppers import pack_crops
from ringpass.spectra.caching import pack_spectra
from ringpass.spectra.settings import SpectraSettings


def now():
    if torch.accelerator.is_available():
        torch.accelerator.synchronize()
    return time.perf_counter()


def race(contenders, rounds):
    """Each one's best seconds. They take turns, so that a busy spell falls on all alike.

    A contender takes the round's number, with which to name a fresh output.
    """
    best = dict.fromkeys(contenders, np.inf)
    for number in range(rounds):
        for name, work in contenders.items():
            start = now()
            work(number)
            best[name] = min(best[name], now() - start)
    return best


def show(title, seconds, count, unit):
    """The first is the baseline."""
    print(title)
    for name, taken in seconds.items():
        ratio = next(iter(seconds.values())) / taken
        print(f"  {name:34}{count / taken:10.1f} {unit}/s{ratio:8.2f}x", flush=True)


def make_images(folder, count, size, seed=0):
    """Smooth shapes with grain, which PNG packs about as well as a photograph."""
    rng, paths = np.random.default_rng(seed), []
    for n in range(count):
        shapes = Image.fromarray(rng.integers(20, 230, (16, 16, 3), np.uint8)).resize((size, size))
        pixels = np.asarray(shapes) + rng.integers(0, 6, (size, size, 1), np.uint8)
        paths.append(folder / ("real", "fake")[n % 2] / f"{n}.png")
        paths[-1].parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(pixels).save(paths[-1])
    return paths


def build_cache(data, out, size, spectra, near_copies=False):
    """What the stages from download to spectra do, and as they do it."""
    keep_freed_memory()
    threads, cores = torch.get_num_threads(), available_cores()
    torch.set_num_threads(1)
    manifest, _ = build_manifest(
        list_folder(data), IndexSettings(near_copies=near_copies), data, Survey(data, cores)
    )
    crop = Part(name="images", **ImageSettings(size=size).model_dump())
    cache = pack_crops(out / "pixels", manifest, data, crop, "", cores)
    if spectra:
        cache = pack_spectra(
            out / "spectra", cache, SpectraSettings(representation="bihpf"), "", cores
        )
    torch.set_num_threads(threads)
    return cache
