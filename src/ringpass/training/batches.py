"""Balanced batches. Each is a function of the seed and the step, so a resumed run repeats none."""

from functools import lru_cache

import numpy as np
import pandas as pd
import torch
from numpy.typing import NDArray
from torch import Tensor

from ringpass.datasets.cache import Cache
from ringpass.training.augment import augment
from ringpass.training.settings import AugmentSettings, TrainSettings


class BalancedBatches:
    """Half real and half fake: each class is shuffled and used up at its own pace."""

    def __init__(
        self, cache: Cache, rows: pd.DataFrame, settings: TrainSettings, pinned: bool = False
    ) -> None:
        self.cache, self.settings, self.pinned = cache, settings, pinned
        self.places = rows[["shard", "offset"]]
        self.members = [np.flatnonzero(rows["label"] == label) for label in (0, 1)]
        self._shuffled = lru_cache(maxsize=8)(self._shuffle)

    def positions(self, step: int) -> list[int]:
        half = self.settings.batch_size // 2
        return [
            self._shuffled(label, draw // len(members))[draw % len(members)]
            for label, members in enumerate(self.members)
            for draw in range(step * half, (step + 1) * half)
        ]

    def __call__(self, step: int) -> tuple[Tensor, Tensor]:
        batch = self.cache.read(self.places.iloc[self.positions(step)])
        if self.settings.augment != AugmentSettings():
            rng = np.random.default_rng([self.settings.seed, step])
            batch = np.stack([augment(crop, self.settings.augment, rng) for crop in batch])
        inputs, labels = torch.from_numpy(batch), torch.arange(2).repeat_interleave(len(batch) // 2)
        return (inputs.pin_memory(), labels.pin_memory()) if self.pinned else (inputs, labels)

    def _shuffle(self, label: int, lap: int) -> NDArray[np.intp]:
        return np.random.default_rng([self.settings.seed, lap, label + 1]).permutation(
            self.members[label]
        )
