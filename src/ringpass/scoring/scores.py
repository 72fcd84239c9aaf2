"""The one scoring path, for validation, evaluation and `predict`."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
import torch
from numpy.typing import NDArray

from ringpass.common.errors import RingpassError
from ringpass.common.progress import progress
from ringpass.datasets.cache import Cache
from ringpass.models.detector import Detector

BATCH_SIZE = 32


@torch.inference_mode()
def score_batches(detector: Detector, batches: Iterable[NDArray[np.generic]]) -> pd.DataFrame:
    """`p_fake` and the embedding's `norm` for each crop.

    In float32 whatever trained the model, so that a score does not depend on the hardware.
    """
    detector.eval()
    logits = [torch.empty(0, 2, device=detector.device)]
    norms = [torch.empty(0, device=detector.device)]
    with torch.backends.cudnn.flags(enabled=True, allow_tf32=False):
        for batch in batches:
            embeddings = detector(torch.from_numpy(batch).to(detector.device))
            logits.append(detector.head.logits(embeddings))
            norms.append(embeddings.norm(dim=1))
    # In float32, confident scores would all round to 1 and tie.
    p_fake = torch.cat(logits).cpu().double().softmax(1)[:, 1]
    if not p_fake.isfinite().all():
        raise RingpassError("the model's scores are not numbers: its training diverged")
    return pd.DataFrame({"p_fake": p_fake.numpy(), "norm": torch.cat(norms).cpu().numpy()})


def score_rows(detector: Detector, cache: Cache, rows: pd.DataFrame) -> pd.DataFrame:
    """Some of a cache's rows, with their scores."""
    starts = progress(range(0, len(rows), BATCH_SIZE), "scoring", unit="batch", leave=False)
    scores = score_batches(detector, (cache.read(rows[i : i + BATCH_SIZE]) for i in starts))
    return pd.concat([rows.reset_index(drop=True), scores], axis=1)
