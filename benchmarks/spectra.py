"""BiHPF at 256 px: the transform at several batch sizes, and a cache of spectra from files.

python benchmarks/spectra.py [FOLDER]    # by default, images made from noise
"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch
from harness import build_cache, make_images, race, show
from plain_spectra import plain_bihpf, read_gray

import ringpass
from ringpass.common.parallel import available_cores, ordered_map
from ringpass.common.process import keep_freed_memory
from ringpass.media.image import read_image
from ringpass.media.kinds import expand, is_media


def three_ffts(images):
    for image in images:
        torch.fft.rfft2(torch.fft.irfft2(torch.fft.rfft2(image)))


def transform(paths, rounds):
    """On one thread, since the baseline has no more."""
    grays = np.stack([read_gray(path) for path in paths[:256]])
    images = torch.tensor(grays).float()
    keep_freed_memory()  # for both sides
    contenders = {"plain": lambda _: [plain_bihpf(gray)[0, 0] for gray in grays]}
    for size in (1, 16, 256):
        contenders[f"ringpass, batches of {size}"] = lambda _, size=size: [
            float(ringpass.bihpf(batch)[0, 0, 0]) for batch in images.split(size)
        ]
    contenders["its three FFTs alone"] = lambda _: three_ffts(images)
    show("The transform, one thread", race(contenders, rounds), len(grays), "images")
    exact = np.stack(list(map(plain_bihpf, grays)))
    errors = np.linalg.norm(ringpass.bihpf(images).numpy() - exact, axis=(1, 2))
    print(f"  largest relative error {(errors / np.linalg.norm(exact, axis=(1, 2))).max():.1e}")


def cache(data, paths, out, rounds):
    def plain(_):
        for number, path in enumerate(paths):
            np.save(out / f"{number}.npy", plain_bihpf(read_gray(path)))

    cores = available_cores()
    contenders = {
        "plain": plain,
        "ringpass, with its index and crops": lambda n: build_cache(data, out / str(n), 256, True),
        "and the search for near copies": lambda n: build_cache(
            data, out / f"n{n}", 256, True, True
        ),
        "decoding alone": lambda _: sum(1 for _ in ordered_map(read_image, paths, cores)),
    }
    show(f"A cache from files, {cores} cores", race(contenders, rounds), len(paths), "images")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, help="with real and fake images")
    parser.add_argument("--images", type=int, default=1000)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    torch.set_num_threads(1)
    with TemporaryDirectory() as scratch:
        data = options.folder or Path(scratch, "data")
        if not options.folder:
            make_images(data, options.images, 256)
        paths = list(filter(is_media, expand([data])))
        transform(paths, options.rounds)
        cache(data, paths, Path(scratch), options.rounds)


if __name__ == "__main__":
    main()
