"""Joining finished models. Only the calibration and the threshold are fitted again."""

from pathlib import Path

import pandas as pd
import torch

from ringpass.common.errors import RingpassError
from ringpass.datasets.cache import Cache
from ringpass.datasets.labels import UNUSED
from ringpass.models.bundle import load_bundle
from ringpass.models.ensemble import Ensemble
from ringpass.models.settings import Combine, EnsembleSettings, Member


def join_bundles(
    bundles: list[Path], combine: Combine, device: torch.device
) -> tuple[Ensemble, EnsembleSettings]:
    loaded = [load_bundle(bundle, device) for bundle in bundles]
    members = [Member(detector=card.detector, calibration=card.calibration) for _, card in loaded]
    settings = EnsembleSettings(members=members, combine=combine)
    ensemble = Ensemble(settings, loaded[0][0].size)
    for member, (trained, _) in zip(ensemble.members, loaded, strict=True):
        member.load_state_dict(trained.state_dict())
    return ensemble.place(device), settings


def joint_splits(cache: Cache, splits: list[pd.DataFrame]) -> pd.DataFrame:
    """All that any member used, and the cache's other files as unused."""
    files = pd.concat([*splits, cache.files[["path", "content"]].assign(split=UNUSED)])
    used = files[files["split"] != UNUSED]
    if (parted := used.groupby("path")["split"].nunique() > 1).any():
        raise RingpassError(f"its members have {parted.idxmax()} in different splits")
    return pd.concat([used, files]).drop_duplicates("path")
