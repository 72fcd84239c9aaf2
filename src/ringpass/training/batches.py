"""Balanced batches. Each is a function of the seed and the step, so a resumed run repeats none."""

from functools import lru_cache

import numpy as np
import pandas as pd
import torch
from numpy.typing import NDArray
from torch import Tensor

from ringpass.datasets.cache import Cache
from ringpass.datasets.labels import real_of
from ringpass.media.augment import augment
from ringpass.media.settings import AugmentSettings
from ringpass.training.ranks import own_share
from ringpass.training.settings import TrainSettings

_NO_PARTNER = -1


class BalancedBatches:
    """Half real, then half fake: each class is shuffled and used up at its own pace.

    A fake that was made from a real brings that real, and the two are augmented alike, so that
    nothing but the method tells them apart.
    """

    def __init__(
        self, cache: Cache, rows: pd.DataFrame, settings: TrainSettings, pinned: bool = False
    ) -> None:
        self.cache, self.settings, self.pinned = cache, settings, pinned
        self.places = rows[["shard", "offset"]]
        self.members = [np.flatnonzero(rows["label"] == label) for label in (0, 1)]
        self.partners = _partners(rows)
        self._shuffled = lru_cache(maxsize=8)(self._shuffle)

    def positions(self, step: int) -> NDArray[np.intp]:
        half = self.settings.batch_size // 2
        draws = range(step * half, (step + 1) * half)
        reals, fakes = (
            [self._shuffled(label, n // len(members))[n % len(members)] for n in draws]
            for label, members in enumerate(self.members)
        )
        partners = self.partners[fakes]
        return np.concatenate([np.where(partners == _NO_PARTNER, reals, partners), fakes])

    def __call__(self, step: int) -> tuple[Tensor, Tensor]:
        """Of several processes, each gets its share of the reals, then of the fakes."""
        positions, half = self.positions(step), self.settings.batch_size // 2
        slots = np.arange(2 * half).reshape(2, half)[:, own_share(half)].ravel()
        batch = self.cache.read(self.places.iloc[positions[slots]])
        if self.settings.augment != AugmentSettings():
            for number, slot in enumerate(slots.tolist()):
                draw = slot if self.partners[positions[slot]] == _NO_PARTNER else slot - half
                rng = np.random.default_rng([self.settings.seed, step, draw, 1])
                batch[number] = augment(batch[number], self.settings.augment, rng)
        inputs, labels = torch.from_numpy(batch), torch.from_numpy(slots // half)
        return (inputs.pin_memory(), labels.pin_memory()) if self.pinned else (inputs, labels)

    def _shuffle(self, label: int, lap: int) -> NDArray[np.intp]:
        return np.random.default_rng([self.settings.seed, lap, label + 1]).permutation(
            self.members[label]
        )


def _partners(rows: pd.DataFrame) -> NDArray[np.intp]:
    """For each crop of a synthetic fake, the position of the real crop that it was made from."""
    paths, numbers = rows["path"], rows.groupby("path").cumcount()
    reals = paths.map(real_of)
    found = pd.MultiIndex.from_arrays([paths, numbers]).get_indexer(
        pd.MultiIndex.from_arrays([reals, numbers])
    )
    return np.where(reals == paths, _NO_PARTNER, found)
