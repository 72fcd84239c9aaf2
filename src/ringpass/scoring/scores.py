"""The one scoring path, for validation, evaluation and `predict`."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice

import numpy as np
import pandas as pd
import torch
from numpy.typing import NDArray
from torch import Tensor

from ringpass.common.errors import RingpassError
from ringpass.common.progress import progress
from ringpass.datasets.cache import Cache
from ringpass.datasets.labels import from_video
from ringpass.media.image import Pixels
from ringpass.models.detector import Scorer
from ringpass.spectra.chunks import cache_sized

BATCH_SIZE = 32
Change = Callable[[Tensor], Tensor]  # from a batch of pixels to one that a detector takes


def read_batches(cache: Cache, rows: pd.DataFrame, device: torch.device) -> Iterator[Tensor]:
    for start in progress(range(0, len(rows), BATCH_SIZE), "reading", unit="batch", leave=False):
        yield torch.from_numpy(cache.read(rows[start : start + BATCH_SIZE])).to(device)


def in_batches(crops: Iterable[Pixels]) -> Iterator[Tensor]:
    remaining = iter(crops)
    while batch := list(islice(remaining, BATCH_SIZE)):
        yield torch.from_numpy(np.stack(batch))


@torch.inference_mode()
def embed_batches(
    detector: Scorer, batches: Iterable[Tensor], precision: torch.dtype = torch.float32
) -> Iterator[Tensor]:
    """By default in float32, whatever trained the model: then no score depends on the hardware."""
    detector.eval()
    for batch in (batch.to(detector.device) for batch in batches):
        with (
            torch.backends.cudnn.flags(enabled=True, allow_tf32=False),
            torch.autocast(batch.device.type, precision, enabled=precision != torch.float32),
        ):
            embeddings = [detector(batch[part]) for part in cache_sized(batch, detector.size**2)]
        yield torch.cat(embeddings).float()


def embed_all(detector: Scorer, batches: Iterable[Tensor]) -> NDArray[np.float32]:
    return np.concatenate([part.cpu().numpy() for part in embed_batches(detector, batches)])


@torch.inference_mode()
def score_batches(
    detector: Scorer, batches: Iterable[Tensor], precision: torch.dtype = torch.float32
) -> pd.DataFrame:
    """For each crop, the `logit` of its being fake and its embedding's `norm`."""
    logits = [torch.empty(0, 2, device=detector.device)]
    norms = [torch.empty(0, device=detector.device)]
    for embeddings in embed_batches(detector, batches, precision):
        logits.append(detector.head.logits(embeddings))
        norms.append(embeddings.norm(dim=1))
    # As float32, the chances of confident logits would all round to 1 and tie.
    real, fake = torch.cat(logits).cpu().double().numpy().T
    if not np.isfinite(fake - real).all():
        raise RingpassError("the model's scores are not numbers: its training diverged")
    return pd.DataFrame({"logit": fake - real, "norm": torch.cat(norms).cpu().numpy()})


def score_rows(
    detector: Scorer, cache: Cache, rows: pd.DataFrame, change: Change | None = None
) -> pd.DataFrame:
    """Some of a cache's rows, with their scores."""
    if change is None:
        batches = read_batches(cache, rows, detector.device)
    else:
        # A change is given each track of a clip by itself, since a codec works across frames.
        in_clip = rows["path"].map(from_video)
        tracks = rows.groupby(["path", "track"], sort=False).ngroup()
        part = tracks.where(in_clip, -1 - (~in_clip).cumsum() // BATCH_SIZE)
        rows = rows.assign(part=part).sort_values("part", kind="stable")
        pixels = (torch.from_numpy(cache.read(own)) for _, own in rows.groupby("part"))
        batches = (b for p in pixels for b in change(p.to(detector.device)).split(BATCH_SIZE))
    return pd.concat([rows.reset_index(drop=True), score_batches(detector, batches)], axis=1)
