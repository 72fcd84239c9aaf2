"""Every figure of an experiment, computed from its table of test scores."""

from typing import Any

import pandas as pd

from ringpass.datasets.labels import CLASS_NAMES, FAKE, REAL, from_video
from ringpass.models.card import Card
from ringpass.scoring.metrics import Metrics, compute_metrics, file_scores

RESULTS_FORMAT = 1


def summarize(scores: pd.DataFrame, cards: list[Card], skipped: pd.DataFrame) -> dict[str, Any]:
    """With several folds, `test` pools the scores, each judged by its own fold's threshold."""
    result: dict[str, Any] = {"format": RESULTS_FORMAT, "test": measure(scores)}
    if len(cards) > 1:
        result["folds"] = [measure(fold) for _, fold in scores.groupby("fold")]
    if "radius" in cards[0].learned:
        result["ring"] = _ring(file_scores(scores), cards)
    named = skipped.assign(label=skipped["label"].map(dict(enumerate(CLASS_NAMES))))
    result["skipped"] = named[["path", "label", "split", "status", "reason"]].to_dict("records")
    result["models"] = [card.model_dump(exclude={"history"}) for card in cards]
    return result


def measure(scores: pd.DataFrame) -> dict[str, Any]:
    """By level, the figures of all items, of each domain and of each subset."""
    return {
        level: {
            "all": _metrics(table),
            "domains": {name: _metrics(rows) for name, rows in domains(table).items()},
            "subsets": {name: _metrics(rows) for name, rows in _subsets(table).items()},
        }
        for level, table in levels(scores).items()
    }


def levels(scores: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Whole files first, then their parts where they have several."""
    files = file_scores(scores)
    videos = list(map(from_video, files["path"]))
    whole, part = (
        ("video", "frame")
        if all(videos)
        else ("file", "crop")
        if any(videos)
        else ("image", "crop")
    )
    return {whole: files, part: scores} if len(scores) > len(files) else {whole: files}


def domains(scores: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Each domain's fakes against its own reals or, if it has none, against the shared ones."""
    is_real, fake_domains = scores["label"] == REAL, scores["domain"][scores["label"] == FAKE]
    shared = is_real & ~scores["domain"].isin(fake_domains)
    tables = {}
    for name in sorted(fake_domains.unique()):
        own = scores["domain"] == name
        reals = own & is_real if (own & is_real).any() else shared if shared.any() else is_real
        tables[name] = scores[own | reals]
    return tables


def _subsets(scores: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """`codec_matched`: the groups whose reals and fakes share one codec, if only some do."""
    groups = scores.groupby("group")
    paired = groups["label"].transform("nunique") == 2
    matched = paired & (groups["codec"].transform("nunique") == 1)
    return {"codec_matched": scores[matched]} if 0 < matched.sum() < paired.sum() else {}


def _metrics(scores: pd.DataFrame) -> Metrics:
    return compute_metrics(scores["label"], scores["p_fake"], scores["threshold"])


def _ring(files: pd.DataFrame, cards: list[Card]) -> dict[str, Any]:
    """Where each class's embeddings ended, against the middle of the gap between the two radii."""
    radii = pd.DataFrame([card.learned for card in cards], index=range(1, len(cards) + 1))
    outside = files["norm"] > files["fold"].map((radii["radius"] + radii["outer_radius"]) / 2)
    ring: dict[str, Any] = {name: float(radii[name].mean()) for name in ("radius", "outer_radius")}
    for label, rows in files.groupby("label"):
        ring[CLASS_NAMES[label]] = {
            "mean_norm": float(rows["norm"].mean()),
            "share_outside": float(outside[rows.index].mean()),
        }
    return ring
