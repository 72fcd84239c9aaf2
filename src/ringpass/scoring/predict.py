"""A verdict on new files, from a model bundle alone."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import pandas as pd

from ringpass.common.parallel import available_cores, ordered_map
from ringpass.common.progress import progress
from ringpass.datasets.crops import OK
from ringpass.faces.croppers import build_cropper
from ringpass.media.image import Pixels
from ringpass.media.kinds import expand
from ringpass.models.bundle import load_bundle
from ringpass.models.hardware import pick_device, pick_precision
from ringpass.models.settings import Device, Precision
from ringpass.scoring.calibration import calibrated
from ringpass.scoring.files import file_scores
from ringpass.scoring.scores import in_batches, score_batches


class Model:
    def __init__(self, bundle: Path, device: Device, precision: Precision) -> None:
        self.detector, self.card = load_bundle(bundle, pick_device(device))
        self.precision = pick_precision(self.detector.device, self.detector.input_side, precision)

    def predict(self, paths: Path | str | Iterable[Path | str]) -> pd.DataFrame:
        """One row per file: `path`, `p_fake`, `verdict`, `status`, and a `reason` if unscored."""
        files = expand([paths] if isinstance(paths, Path | str) else paths)
        outcomes, owners = [], []

        def all_crops() -> Iterator[Pixels]:
            results = ordered_map(build_cropper(self.card.crop), files, available_cores())
            for path, crops in zip(progress(files, "scoring", unit="file"), results, strict=True):
                outcomes.append((str(path), crops.status, crops.reason))
                owners.extend((str(path), row["track"]) for row in crops.rows)
                yield from crops.arrays

        scores = score_batches(self.detector, in_batches(all_crops()), self.precision)
        scores = scores.join(pd.DataFrame(owners, columns=["path", "track"]))
        by_file = file_scores(calibrated(scores, self.card.calibration))
        table = pd.DataFrame(outcomes, columns=["path", "status", "reason"])
        table["p_fake"] = table["path"].map(by_file.set_index("path")["p_fake"])
        fake = table["p_fake"] >= self.card.threshold
        table["verdict"] = fake.map({False: "real", True: "fake"}).where(table["status"] == OK)
        return table[["path", "p_fake", "verdict", "status", "reason"]]


def load(model: Path | str, device: Device = "auto", precision: Precision = "float32") -> Model:
    """Open a bundle such as `results/models/bihpf`. Evaluation scores in float32."""
    return Model(Path(model), device, precision)
