"""A page that shows what each of `predict`'s verdicts rests on."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch

from ringpass.common.errors import UnreadableError
from ringpass.common.files import replacing
from ringpass.common.parallel import available_cores, ordered_map
from ringpass.common.progress import progress
from ringpass.common.text import printable
from ringpass.datasets.crops import OK, frames_to_crop
from ringpass.faces.cropping import BOX
from ringpass.media.image import Pixels
from ringpass.media.pixels import resize
from ringpass.media.video import spread
from ringpass.models.settings import Calibration
from ringpass.report.html import embed, render
from ringpass.scoring.predict import Findings, Model
from ringpass.spectra.representations import Fft

MOST_DETAILS = 20
MOST_ROWS = 500  # of scored files, and again of unscored ones
_FRAMES = 4  # of each clip
_LONGEST_SIDE = 480


def write_page(path: Path, model: Model, findings: Findings) -> None:
    files = findings.files
    scored = files[files["status"] == OK].sort_values("p_fake", ascending=False, kind="stable")
    unscored = files[files["status"] != OK]
    chosen = scored.index[:MOST_DETAILS]
    evidence = ordered_map(lambda n: _evidence(model, findings, n), chosen, available_cores())
    page = render(
        Path(__file__).with_suffix(".html"),
        printable=printable,
        bundle=model.bundle.resolve().name,
        card=model.card,
        crop=model.card.crop_settings(),
        calibrated=model.card.calibration != Calibration(),
        counts=files["verdict"].fillna(files["status"]).value_counts().to_dict(),
        scored=list(scored[:MOST_ROWS].itertuples()),
        unscored=list(unscored[:MOST_ROWS].itertuples()),
        scored_count=len(scored),
        unscored_count=len(unscored),
        evidence=dict(zip(chosen, progress(evidence, "drawing", total=len(chosen)), strict=True)),
    )
    with replacing(path) as partial:
        partial.write_text(page, encoding="utf-8", errors="backslashreplace")


def log_spectrum(crops: Pixels) -> Pixels:
    """The crops' mean log magnitude as a grey picture, with the lowest frequency in the middle."""
    fft = Fft(crops.shape[1], scale="linear")
    # In grey levels, so that the logarithm brings out the faint, fine detail.
    magnitudes = fft.decode(fft.encode(torch.from_numpy(crops))) * 255 / fft.size
    plane = magnitudes.log1p().mean((0, 1)).numpy()
    low, high = np.percentile(plane, [0.5, 99.8])  # the middle alone would take up the whole range
    gray = ((plane - low) / max(high - low, 1e-6)).clip(0, 1)
    # Enlarged by whole pixels, or JPEG would smear the single bright points that matter.
    times = max(1, _LONGEST_SIDE // len(gray))
    return np.dstack([(255 * gray).astype(np.uint8).repeat(times, 0).repeat(times, 1)] * 3)


def _evidence(model: Model, findings: Findings, number: int) -> dict[str, Any] | None:
    """The file is read again, since scoring keeps no pixels. None if it has changed since."""
    source = findings.sources[number]
    crops = findings.crops.loc[number:number].reset_index(drop=True)
    tracks = findings.tracks.loc[number:number].sort_values(["counts", "p_fake"], ascending=False)
    deciding = crops[crops["track"] == tracks.loc[tracks["decides"], "track"].item()]
    peak = deciding["p_fake"].idxmax()
    arrays = model.cropper(source).arrays
    if len(arrays) != len(crops):
        return None
    wanted = _choose_frames(crops, crops.at[peak, "frame"])
    sampled, frames = [], []
    try:
        for index, pixels in frames_to_crop(source, model.card.crop_settings())[0]:
            sampled.append(index)
            if index in wanted:
                frames.append(_frame(index, pixels, crops))
    except UnreadableError:
        return None
    over_time = crops.groupby(["track", "frame"])["p_fake"].mean()  # over a frame's tiles
    return {
        "frames": frames,
        "tracks": {
            track["track"]: track | {"points": list(over_time[track["track"]].items())}
            for track in tracks.to_dict("records")
        },
        "sampled": sampled,
        "peak": crops.loc[peak].to_dict() | {"picture": _picture(arrays[peak])},
        "spectrum": _picture(log_spectrum(np.stack([arrays[n] for n in deciding.index]))),
        "deciding_crops": len(deciding),
    }


def _choose_frames(crops: pd.DataFrame, peak: int) -> set[int]:
    """Spread over the clip, with the most suspicious in place of the one nearest to it."""
    sampled = crops["frame"].unique()
    even = sorted(sampled[spread(len(sampled), _FRAMES)], key=lambda frame: abs(frame - peak))
    return {peak, *even[1:]}


def _frame(index: int, pixels: Pixels, crops: pd.DataFrame) -> dict[str, Any]:
    return {
        "index": index,
        "picture": _picture(pixels),
        "height": pixels.shape[0],
        "width": pixels.shape[1],
        "faces": crops[crops["frame"] == index].dropna(subset=list(BOX)).to_dict("records"),
    }


def _picture(pixels: Pixels) -> str:
    scale = min(1, _LONGEST_SIDE / max(pixels.shape[:2]))
    height, width = (max(1, round(side * scale)) for side in pixels.shape[:2])
    return embed(resize(pixels, width, height))
