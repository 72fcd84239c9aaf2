"""Arrays that show what a model has learned, kept for the report's figures."""

from typing import Any

import pandas as pd
import torch
from numpy.typing import NDArray

from ringpass.datasets.cache import Cache
from ringpass.datasets.labels import FAKE
from ringpass.models.compression_map import CompressionMap
from ringpass.models.detector import Detector
from ringpass.scoring.scores import embed_rows, read_batches
from ringpass.spectra.representations import to_images

Views = dict[str, NDArray[Any]]
EMBEDDED_PER_CLASS, AVERAGED_FAKES, EXAMPLES = 500, 4096, 4


def embedding_views(detector: Detector, cache: Cache, rows: pd.DataFrame) -> Views:
    sample = rows.sample(frac=1, random_state=0).groupby("label").head(EMBEDDED_PER_CLASS)
    return {"embeddings": embed_rows(detector, cache, sample), "labels": sample["label"].to_numpy()}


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
