"""Every figure of an experiment, computed from its table of test scores."""

from collections.abc import Callable
from statistics import mean, stdev
from typing import Any

import pandas as pd

from ringpass.datasets.domains import against_reals
from ringpass.datasets.labels import CLASS_NAMES, FAKE, from_video
from ringpass.evaluation.settings import ORIGINAL
from ringpass.models.card import Card
from ringpass.scoring.files import file_scores
from ringpass.scoring.metrics import Metrics, compute_metrics

RESULTS_FORMAT = 1


def summarize(scores: pd.DataFrame, cards: list[Card], skipped: pd.DataFrame) -> dict[str, Any]:
    """With several seeds, each figure is their mean, and `spread` their standard deviation."""
    seeds = {
        str(seed): _one_seed(rows, [card for card in cards if card.training["seed"] == seed])
        for seed, rows in scores.groupby("seed", sort=False)
    }
    result: dict[str, Any] = {"format": RESULTS_FORMAT, **_across(list(seeds.values()), mean)}
    if len(seeds) > 1:
        result |= {"spread": _across(list(seeds.values()), stdev), "seeds": seeds}
    named = skipped.assign(label=skipped["label"].map(dict(enumerate(CLASS_NAMES))))
    result["skipped"] = named[["path", "label", "split", "status", "reason"]].to_dict("records")
    result["models"] = [card.model_dump(exclude={"history"}) for card in cards]
    return result


def _one_seed(scores: pd.DataFrame, cards: list[Card]) -> dict[str, Any]:
    """With several folds, `test` pools the scores, each judged by its own fold's threshold."""
    changed = dict(iter(scores.groupby("change", sort=False)))
    scores = changed.pop(ORIGINAL)
    result: dict[str, Any] = {"test": measure(scores)}
    if changed:
        result["changes"] = {name: measure(rows) for name, rows in changed.items()}
    if len(cards) > 1:
        result["folds"] = [measure(fold) for _, fold in scores.groupby("fold")]
    if "radius" in cards[0].learned:
        result["ring"] = _ring(file_scores(scores), cards)
    return result


def _across(trees: list[Any], combine: Callable[[list[float]], float]) -> Any:
    """Combine trees of one shape, leaf by leaf. Counts and None are the same in each."""
    first = trees[0]
    if isinstance(first, dict):
        return {key: _across([tree[key] for tree in trees], combine) for key in first}
    if isinstance(first, list):
        return [_across(list(items), combine) for items in zip(*trees, strict=True)]
    return combine(trees) if isinstance(first, float) else first


def measure(scores: pd.DataFrame) -> dict[str, Any]:
    """By level, the figures of all items, of each domain and of each subset."""
    return {
        level: {
            "all": _metrics(table),
            "domains": {name: _metrics(rows) for name, rows in domains(table).items()},
            "subsets": {name: _metrics(rows) for name, rows in subsets(table).items()},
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
    crops = scores[scores["main"]]  # the others need not bear their file's label
    return {whole: files, part: crops} if len(crops) > len(files) else {whole: files}


def domains(scores: pd.DataFrame) -> dict[str, pd.DataFrame]:
    names = sorted(scores["domain"][scores["label"] == FAKE].unique())
    return {name: against_reals(scores, scores["domain"] == name) for name in names}


def subsets(scores: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """`codec_matched`: the groups whose reals and fakes share one codec, if only some do.
    `unseen`: the files that copy no training or validation file, if only some are so."""
    groups = scores.groupby("group")
    paired = groups["label"].transform("nunique") == 2
    matched = paired & (groups["codec"].transform("nunique") == 1)
    found = {"codec_matched": scores[matched]} if 0 < matched.sum() < paired.sum() else {}
    return found | ({"unseen": scores[~scores["seen"]]} if scores["seen"].nunique() == 2 else {})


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
