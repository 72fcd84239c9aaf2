"""The published datasets that anyone may download."""

import os
from typing import NamedTuple


class Archive(NamedTuple):
    """Fetched whole."""

    url: str
    algorithm: str
    digest: str
    folders: tuple[str, ...] = ()  # that hold all its media, where they are known
    second_hand: str = ""  # where the digest is from, if not from the publisher


def _within(parent: str, folders: str) -> tuple[str, ...]:
    return tuple(f"{parent}/{folder}" for folder in folders.split())


ARCHIVES = {
    "synthbuster": (
        Archive(
            "https://zenodo.org/records/10066460/files/synthbuster.zip?download=1",
            "md5",
            "0695bd328e16ea21c5c9cc2ae1d994ff",
            _within(
                "synthbuster",
                "dalle2 dalle3 firefly glide midjourney-v5 stable-diffusion-1-3 "
                "stable-diffusion-1-4 stable-diffusion-2 stable-diffusion-xl",
            ),
            second_hand="github.com/grip-unina/ClipBased-SyntheticImageDetection",
        ),
        Archive(
            "https://www.grip.unina.it/download/prog/DMimageDetection/real_RAISE_1k.zip",
            "md5",
            "a6aad7728226218f22a28b9c9aacaa2c",
            ("real_RAISE_1k",),
        ),
    ),
    "universalfakedetect": (
        Archive(
            # `confirm` answers Google Drive's notice that the file is too large to scan.
            "https://drive.usercontent.google.com/download"
            "?id=1FXlGIRh_Ud3cScMgSVDbEWmPDmjcrm1t&export=download&confirm=t",
            "sha256",
            "916cc972810e51f6ca1be30d7a85c84230310a4e4b141a90c47f20ee310ac0fc",
            _within(
                "diffusion_datasets",
                "dalle glide_100_10 glide_100_27 glide_50_27 guided imagenet laion ldm_100 "
                "ldm_200 ldm_200_cfg",
            ),
            second_hand="github.com/mirrorcall96/SAFAID",
        ),
    ),
}


def forensynths_volumes() -> dict[str, list[str]]:
    """The URLs of each split's zip. Its members start at the category or the generator."""
    hub = (os.environ.get("HF_ENDPOINT") or "https://huggingface.co").rstrip("/")
    base = f"{hub}/datasets/sywang/CNNDetection/resolve/main"
    return {
        "train": [f"{base}/progan_train.7z.{number:03}" for number in range(1, 8)],
        "val": [f"{base}/progan_val.zip"],
        "test": [f"{base}/CNN_synth_testset.zip"],
    }
