"""A verdict on new files, from a model bundle alone."""

from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd
import torch

from ringpass.common.parallel import available_cores, ordered_map
from ringpass.common.progress import progress
from ringpass.datasets.crops import OK
from ringpass.faces.croppers import build_cropper
from ringpass.media.image import Pixels
from ringpass.media.kinds import expand
from ringpass.models.bundle import load_bundle
from ringpass.models.hardware import pick_device
from ringpass.models.settings import Device
from ringpass.scoring.metrics import file_scores
from ringpass.scoring.scores import BATCH_SIZE, score_batches


class Model:
    def __init__(self, bundle: Path, device: Device) -> None:
        self.detector, self.card = load_bundle(bundle, pick_device(device))

    def predict(self, paths: Path | str | Iterable[Path | str]) -> pd.DataFrame:
        """One row per file: `path`, `p_fake`, `verdict`, `status`, and a `reason` if unscored."""
        files = expand([paths] if isinstance(paths, Path | str) else paths)
        outcomes, owners = [], []

        def all_crops() -> Iterator[Pixels]:
            results = ordered_map(build_cropper(self.card.crop), files, available_cores())
            for path, crops in zip(progress(files, "scoring", unit="file"), results, strict=True):
                outcomes.append((str(path), crops.status, crops.reason))
                owners.extend([str(path)] * len(crops.arrays))
                yield from crops.arrays

        scores = score_batches(self.detector, _batches(all_crops())).assign(path=owners)
        table = pd.DataFrame(outcomes, columns=["path", "status", "reason"])
        table["p_fake"] = table["path"].map(file_scores(scores).set_index("path")["p_fake"])
        fake = table["p_fake"] >= self.card.threshold
        table["verdict"] = fake.map({False: "real", True: "fake"}).where(table["status"] == OK)
        return table[["path", "p_fake", "verdict", "status", "reason"]]


def load(model: Path | str, device: Device = "auto") -> Model:
    """Open a bundle such as `results/models/bihpf`."""
    return Model(Path(model), device)


def _batches(crops: Iterator[Pixels]) -> Iterator[torch.Tensor]:
    while batch := list(islice(crops, BATCH_SIZE)):
        yield torch.from_numpy(np.stack(batch))
