"""What in a dataset could make a detector look better than it is."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd

from ringpass.datasets.survey import Survey
from ringpass.evaluation.leaks import find_contradictions, find_leaks
from ringpass.evaluation.shortcuts import TRAITS, find_shortcuts, suggest_match
from ringpass.media.kinds import is_video
from ringpass.media.traits import storage_traits

AUDIT_FORMAT = 1
Audit = dict[str, Any]
# Of each class and domain, in the test split and outside it.
SAMPLED_PICTURES, SAMPLED_CLIPS = 300, 50
FRAMES_SEARCHED = 4


def audit_dataset(
    manifest: pd.DataFrame, left_out: pd.DataFrame, survey: Survey, near_copies: bool = True
) -> Audit:
    sample = _sample(manifest)
    measure = _with_faces() if any(map(is_video, sample["path"])) else storage_traits
    sample = sample.merge(survey("traits", sample, measure), on="content")
    read = sample[sample["reason"] == ""]
    shortcuts = find_shortcuts(read)
    return {
        "format": AUDIT_FORMAT,
        "files": len(manifest),
        "findings": [*find_leaks(manifest), *find_contradictions(manifest), *shortcuts],
        "match": suggest_match(read, shortcuts).model_dump() if shortcuts else None,
        "near_copies": near_copies,
        "sampled": len(read) if read["label"].nunique() == 2 else 0,
        "traits": [trait for trait in TRAITS if trait in read],
        "unreadable": sample.loc[sample["reason"] != "", ["path", "reason"]].to_dict("records"),
        "left_out": left_out.to_dict("records"),
    }


def _sample(manifest: pd.DataFrame) -> pd.DataFrame:
    """By content hash, so that a new file displaces one at most. One class has no shortcuts."""
    files = manifest.sort_values(["content", "path"]).drop_duplicates(["content", "label"])
    clips = files["path"].map(is_video)
    rank = files.groupby([clips, files["split"] == "test", "domain", "label"]).cumcount()
    wanted = rank < clips.map({True: SAMPLED_CLIPS, False: SAMPLED_PICTURES})
    return files[wanted & (files["label"].nunique() == 2)]


def _with_faces() -> Callable[[Path], dict[str, Any]]:
    from ringpass.faces.detection import FaceFinder  # pictures need no torch
    from ringpass.faces.settings import FaceSettings
    from ringpass.media.frames import read_frames

    usual = FaceSettings()

    def measure(path: Path) -> dict[str, Any]:
        traits = storage_traits(path)
        if is_video(path):
            finder = FaceFinder(usual.min_face_share, usual.min_confidence)
            empty = [not finder.find(p) for _, p in read_frames(path, FRAMES_SEARCHED)[0]]
            traits["faceless_frames"] = sum(empty) / len(empty)
        return traits

    return measure
