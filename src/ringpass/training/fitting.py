"""Fitting a classical classifier to the embeddings of a network that stays as it is."""

from collections.abc import Iterator
from itertools import chain

import numpy as np
import pandas as pd
import torch

from ringpass.common.errors import RingpassError
from ringpass.common.hashing import seed_from
from ringpass.common.progress import say
from ringpass.datasets.cache import Cache
from ringpass.datasets.labels import method_of, real_of
from ringpass.media.augment import augment
from ringpass.media.image import Pixels
from ringpass.media.settings import AugmentSettings
from ringpass.models.classical import FittedHead
from ringpass.models.detector import Detector
from ringpass.scoring.scores import BATCH_SIZE, embed_all, in_batches, read_batches
from ringpass.training.settings import TrainSettings

MAX_VALUES = 2**29  # 4 GB in float64


def fit_head(
    detector: Detector, head: FittedHead, cache: Cache, rows: pd.DataFrame, settings: TrainSettings
) -> torch.Tensor:
    """Fit it to at most `max_crops` rows, half of each class, and give its loss on them."""
    shuffled = rows.sample(frac=1, random_state=settings.seed)
    if len(rows) > head.max_crops:
        shuffled = shuffled.groupby("label").head(max(1, head.max_crops // 2))
    if len(shuffled) * detector.dim > MAX_VALUES:
        raise RingpassError(
            f"{len(shuffled)} crops of {detector.dim} values are too many to fit at once: lower "
            "the loss's max_crops, or use a backbone or a smaller representation"
        )
    say(f"fitting to {len(shuffled)} of {len(rows)} crops")
    batches = read_batches(cache, shuffled, detector.device)
    if settings.augment != AugmentSettings():
        batches = in_batches(_augmented(cache, shuffled, settings))
    embeddings, labels = embed_all(detector, batches), shuffled["label"].to_numpy(int)
    kinds = shuffled["path"].map(method_of).to_numpy(str)
    head.fit(embeddings, labels, kinds, detector.widths)
    logits = [head.logits(batch) for batch in torch.from_numpy(embeddings).split(8 * BATCH_SIZE)]
    return torch.nn.functional.cross_entropy(torch.cat(logits), torch.tensor(labels))


def _augmented(cache: Cache, rows: pd.DataFrame, settings: TrainSettings) -> Iterator[Pixels]:
    """Each crop once, and a made fake's as its real's."""
    crops = chain.from_iterable(read_batches(cache, rows, torch.device("cpu")))
    for crop, path, frame in zip(crops, rows["path"], rows["frame"], strict=True):
        rng = np.random.default_rng(seed_from(settings.seed, real_of(path), frame))
        yield augment(crop.numpy(), settings.augment, rng)
