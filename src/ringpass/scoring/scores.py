"""The one scoring path, for validation, evaluation and `predict`."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np
import pandas as pd
import torch
from numpy.typing import NDArray
from torch import Tensor

from ringpass.common.errors import RingpassError
from ringpass.common.progress import progress
from ringpass.datasets.cache import Cache
from ringpass.models.detector import Detector
from ringpass.spectra.chunks import cache_sized

BATCH_SIZE = 32
Change = Callable[[Tensor], Tensor]  # from a batch of pixels to one that a detector takes


def read_batches(cache: Cache, rows: pd.DataFrame, device: torch.device) -> Iterator[Tensor]:
    for start in progress(range(0, len(rows), BATCH_SIZE), "reading", unit="batch", leave=False):
        yield torch.from_numpy(cache.read(rows[start : start + BATCH_SIZE])).to(device)


@torch.inference_mode()
def embed_batches(detector: Detector, batches: Iterable[Tensor]) -> Iterator[Tensor]:
    """In float32 whatever trained the model, so that a score does not depend on the hardware."""
    detector.eval()
    for batch in (batch.to(detector.device) for batch in batches):
        with torch.backends.cudnn.flags(enabled=True, allow_tf32=False):
            embeddings = [detector(batch[part]) for part in cache_sized(batch, detector.size**2)]
        yield torch.cat(embeddings)


def embed_rows(detector: Detector, cache: Cache, rows: pd.DataFrame) -> NDArray[np.float32]:
    batches = embed_batches(detector, read_batches(cache, rows, detector.device))
    return np.concatenate([embeddings.cpu().numpy() for embeddings in batches])


@torch.inference_mode()
def score_batches(detector: Detector, batches: Iterable[Tensor]) -> pd.DataFrame:
    """`p_fake` and the embedding's `norm` for each crop."""
    logits = [torch.empty(0, 2, device=detector.device)]
    norms = [torch.empty(0, device=detector.device)]
    for embeddings in embed_batches(detector, batches):
        logits.append(detector.head.logits(embeddings))
        norms.append(embeddings.norm(dim=1))
    # In float32, confident scores would all round to 1 and tie.
    p_fake = torch.cat(logits).cpu().double().softmax(1)[:, 1]
    if not p_fake.isfinite().all():
        raise RingpassError("the model's scores are not numbers: its training diverged")
    return pd.DataFrame({"p_fake": p_fake.numpy(), "norm": torch.cat(norms).cpu().numpy()})


def score_rows(
    detector: Detector, cache: Cache, rows: pd.DataFrame, change: Change | None = None
) -> pd.DataFrame:
    """Some of a cache's rows, with their scores."""
    batches = read_batches(cache, rows, detector.device)
    scores = score_batches(detector, map(change, batches) if change else batches)
    return pd.concat([rows.reset_index(drop=True), scores], axis=1)
