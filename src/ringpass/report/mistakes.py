"""The files that a model got most wrong, with a thumbnail of each."""

from typing import Any

import pandas as pd

from ringpass.datasets.cache import Cache
from ringpass.datasets.labels import CLASS_NAMES, FAKE
from ringpass.media.pixels import resize
from ringpass.report.html import embed
from ringpass.scoring.files import file_scores

PER_CLASS, SIDE = 6, 128


def worst_mistakes(scores: pd.DataFrame, pixels: Cache) -> list[dict[str, Any]]:
    files = file_scores(scores)
    files = files[(files["p_fake"] >= files["threshold"]) != (files["label"] == FAKE)]
    files = files.assign(error=(files["p_fake"] - files["label"]).abs())
    worst = files.sort_values(["label", "error"], ascending=[True, False], kind="stable")
    mistakes = []
    for file in worst.groupby("label").head(PER_CLASS).itertuples():
        track = pixels.rows[
            (pixels.rows["path"] == file.path) & (pixels.rows["track"] == file.track)
        ]
        [crop] = pixels.read(track.iloc[[len(track) // 2]])
        facts = {"path": file.path, "label": CLASS_NAMES[file.label], "p_fake": file.p_fake}
        mistakes.append(facts | {"thumbnail": embed(resize(crop, SIDE, SIDE))})
    return mistakes
