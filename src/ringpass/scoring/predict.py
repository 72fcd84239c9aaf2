"""A verdict on new files, from a model bundle alone."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import get_args

import pandas as pd

from ringpass.common.errors import RingpassError
from ringpass.common.parallel import available_cores, ordered_map
from ringpass.common.progress import progress
from ringpass.common.settings import suggest
from ringpass.datasets.crops import OK, Crops
from ringpass.faces.croppers import build_cropper
from ringpass.faces.cropping import BOX
from ringpass.media.image import Pixels
from ringpass.media.kinds import Paths, expand
from ringpass.models.bundle import load_bundle
from ringpass.models.hardware import pick_device, pick_precision
from ringpass.models.settings import Device, Precision
from ringpass.scoring.calibration import calibrated
from ringpass.scoring.files import track_scores
from ringpass.scoring.scores import in_batches, score_batches

_FILES_PER_PART = 1024  # so that `predict` never holds a row for every crop of a big folder
_PLACE = {"frame": int, "track": int, **dict.fromkeys(BOX, float)}


@dataclass(frozen=True)
class Findings:
    """The verdicts and what they rest on. A row's index is its file's position in `sources`."""

    sources: list[Path]
    files: pd.DataFrame  # what `predict` gives
    tracks: pd.DataFrame  # path, track, p_fake, crops, counts, decides
    crops: pd.DataFrame  # path, frame, track, x0, y0, x1, y1, p_fake


class Model:
    def __init__(self, bundle: Path, device: Device, precision: Precision) -> None:
        for name, given, kind in (("device", device, Device), ("precision", precision, Precision)):
            if given not in get_args(kind):
                raise RingpassError(
                    f"{name}: {given!r} is unknown; {suggest(given, get_args(kind))}"
                )
        self.bundle = bundle
        self.detector, self.card = load_bundle(bundle, pick_device(device))
        self.precision = pick_precision(self.detector.device, self.detector.input_side, precision)
        self.cropper = build_cropper(self.card.crop)

    def predict(self, paths: Paths) -> pd.DataFrame:
        """One row per file: `path`, `p_fake`, `verdict`, `status`, and a `reason` if unscored."""
        return pd.concat([part.files for part in self._score(expand(paths))])

    def examine(self, paths: Paths) -> Findings:
        """The rows of `predict`, with a row for each track and for each crop."""
        sources = expand(paths)
        tables = [(part.files, part.tracks, part.crops) for part in self._score(sources)]
        return Findings(sources, *map(pd.concat, zip(*tables, strict=True)))

    def _score(self, sources: list[Path]) -> Iterator[Findings]:
        cropped = ordered_map(self.cropper, sources, available_cores())
        results = iter(progress(cropped, "scoring", unit="file", total=len(sources)))
        for start in range(0, len(sources), _FILES_PER_PART):
            part = sources[start : start + _FILES_PER_PART]
            yield self._score_part(part, islice(results, _FILES_PER_PART), start)

    def _score_part(self, sources: list[Path], results: Iterable[Crops], start: int) -> Findings:
        outcomes, owners = [], []
        places: list[list[float | None]] = []

        def all_crops() -> Iterator[Pixels]:
            for number, (path, crops) in enumerate(zip(sources, results, strict=True), start):
                outcomes.append((_storable(str(path)), crops.status, _storable(crops.reason)))
                owners.extend([number] * len(crops.rows))
                places.extend([row.get(key) for key in _PLACE] for row in crops.rows)
                yield from crops.arrays

        scores = score_batches(self.detector, in_batches(all_crops()), self.precision)
        # Files go by number until the end, since two names can be written alike.
        crops = pd.DataFrame(places, columns=list(_PLACE)).astype(_PLACE)
        crops["path"] = pd.Series(owners, dtype=int)
        crops["p_fake"] = calibrated(scores, self.card.calibration)["p_fake"]
        tracks = track_scores(crops)
        crops, tracks = (rows.set_index("path").rename_axis(None) for rows in (crops, tracks))

        numbers = range(start, start + len(sources))
        files = pd.DataFrame(outcomes, numbers, ["path", "status", "reason"])
        files.insert(1, "p_fake", tracks.loc[tracks["decides"], "p_fake"])
        verdicts = (files["p_fake"] >= self.card.threshold).map({False: "real", True: "fake"})
        files.insert(2, "verdict", verdicts.where(files["status"] == OK))
        for rows in (tracks, crops):
            rows.insert(0, "path", files["path"].loc[rows.index].array)
        return Findings(sources, files, tracks, crops)


def load(model: Path | str, device: Device = "auto", precision: Precision = "float32") -> Model:
    """Open a bundle such as `results/models/bihpf`. Evaluation scores in float32."""
    return Model(Path(model), device, precision)


def _storable(text: str) -> str:
    """No table can hold the bytes of a name that is not UTF-8, so they are spelled out."""
    return text.encode(errors="surrogateescape").decode(errors="backslashreplace")
