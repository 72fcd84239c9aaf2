"""Joining finished models. Only the calibration and the threshold are fitted again."""

from pathlib import Path

import pandas as pd
import torch

from ringpass.common.errors import RingpassError
from ringpass.datasets.cache import Cache
from ringpass.datasets.labels import UNUSED, real_of
from ringpass.models.bundle import load_bundle
from ringpass.models.ensemble import Ensemble
from ringpass.models.settings import Combine, EnsembleSettings, Member
from ringpass.scoring.calibration import fit_calibration
from ringpass.scoring.scores import score_rows


def join_bundles(
    bundles: list[Path],
    combine: Combine,
    cache: Cache,
    val_rows: pd.DataFrame,
    device: torch.device,
) -> tuple[Ensemble, EnsembleSettings]:
    loaded, members = [load_bundle(bundle, device) for bundle in bundles], []
    for scorer, card in loaded:
        line = card.calibration
        if not card.training.get("calibrate", True):
            line = fit_calibration(score_rows(scorer, cache, val_rows))
        members.append(Member(detector=card.detector, calibration=line))
    settings = EnsembleSettings(members=members, combine=combine)
    ensemble = Ensemble(settings, loaded[0][0].size)
    for member, (trained, _) in zip(ensemble.members, loaded, strict=True):
        member.load_state_dict(trained.state_dict())
    return ensemble.place(device), settings


def joint_splits(cache: Cache, splits: list[pd.DataFrame]) -> pd.DataFrame:
    """All that any member used. The cache's other made fakes follow their reals."""
    files = pd.concat(splits)
    used = files[files["split"] != UNUSED]
    if (parted := used.groupby("path")["split"].nunique() > 1).any():
        raise RingpassError(f"its members have {parted.idxmax()} in different splits")
    used, others = used.drop_duplicates("path"), cache.files[["path", "content"]]
    split = others["path"].map(real_of).map(used.set_index("path")["split"]).fillna(UNUSED)
    return pd.concat([used, others.assign(split=split)]).drop_duplicates("path")
