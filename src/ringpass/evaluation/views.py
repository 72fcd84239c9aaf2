"""Arrays that show what a model has learned, kept for the report's figures."""

from typing import Any

import numpy as np
import pandas as pd
import torch
from numpy.typing import NDArray

from ringpass.datasets.cache import Cache
from ringpass.datasets.labels import CLASS_NAMES, FAKE
from ringpass.evaluation.protocol import sample_crops
from ringpass.models.compression_map import CompressionMap
from ringpass.models.detector import Scorer
from ringpass.scoring.scores import embed_all, read_batches
from ringpass.spectra.representations import Fft, to_images

Views = dict[str, NDArray[Any]]
EMBEDDED_PER_CLASS, AVERAGED_FAKES, AVERAGED_CROPS, EXAMPLES = 500, 4096, 1000, 4


def embedding_views(detector: Scorer, cache: Cache, rows: pd.DataFrame) -> Views:
    sample = rows.sample(frac=1, random_state=0).groupby("label").head(EMBEDDED_PER_CLASS)
    learned = detector.head.learned_values()
    return {
        "embeddings": embed_all(detector, read_batches(cache, sample, detector.device)),
        "labels": sample["label"].to_numpy(),
        "radii": np.array(
            [learned[name] for name in ("radius", "outer_radius") if name in learned]
        ),
    }


def mean_spectra(pixels: Cache, rows: pd.DataFrame) -> Views:
    """By class, the mean over a sample of its crops of the grey spectrum's log magnitude."""
    spectrum, means = Fft(pixels.info.shape[0]), {}
    for label, own in sample_crops(rows, AVERAGED_CROPS).groupby("label"):
        batches = read_batches(pixels, own, torch.device("cpu"))
        total = torch.stack([spectrum.decode(spectrum.encode(b)).sum((0, 1)) for b in batches]).sum(
            0
        )
        means[CLASS_NAMES[label]] = (total / len(own)).numpy()
    return means


@torch.inference_mode()
def compression_views(compression: CompressionMap, cache: Cache, rows: pd.DataFrame) -> Views:
    """The map, a few fakes with and without their artifacts, and the artifacts' mean size."""
    fakes = rows[rows["label"] == FAKE].sample(frac=1, random_state=0).head(AVERAGED_FAKES)
    device = compression.weight.device
    batches = map(to_images, read_batches(cache, fakes, device))
    total = torch.stack([(x - compression(x)).abs().mean(1).sum(0) for x in batches]).sum(0)
    examples = to_images(next(read_batches(cache, fakes.head(EXAMPLES), device)))
    views = {
        "gains": compression.centred(),
        "mean_artifact": total / len(fakes),
        "fakes": examples.permute(0, 2, 3, 1),
        "compressed": compression(examples).permute(0, 2, 3, 1),
    }
    return {name: view.cpu().contiguous().numpy() for name, view in views.items()}
