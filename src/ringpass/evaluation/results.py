"""Every figure of an experiment, computed from its tables of test scores."""

from collections.abc import Callable
from statistics import mean, stdev
from typing import Any

import pandas as pd

from ringpass.common.hashing import hash_value
from ringpass.datasets.domains import domains
from ringpass.datasets.labels import CLASS_NAMES, from_video
from ringpass.evaluation.bootstrap import interval, resample_mean
from ringpass.evaluation.settings import ORIGINAL
from ringpass.models.card import Card
from ringpass.scoring.files import file_scores
from ringpass.scoring.metrics import FIGURES, Metrics, compute_metrics

RESULTS_FORMAT = 1
Tree = dict[str, Any]


def summarize(scores: pd.DataFrame, cards: list[Card], skipped: pd.DataFrame) -> Tree:
    """With several seeds, each figure is their mean, and `spread` their standard deviation."""
    runs = dict(iter(scores.groupby("seed", sort=False)))
    scopes = {seed: _scopes_by_change(rows) for seed, rows in runs.items()}
    seeds = {
        str(seed): _across([scopes[seed]], _metrics)
        | _of_models(rows, [card for card in cards if card.training["seed"] == seed])
        for seed, rows in runs.items()
    }
    result: Tree = {"format": RESULTS_FORMAT, **_across(list(seeds.values()), mean)}
    result["intervals"] = _across(list(scopes.values()), _intervals)
    if len(seeds) > 1:
        result |= {"spread": _across(list(seeds.values()), stdev), "seeds": seeds}
    files = scores.drop_duplicates("path").sort_values("path")
    result["test_set"] = {
        "hash": hash_value(files[["content", "label", "group"]].to_dict("list")),
        "groups": files["group"].nunique(),
        "leaked": int(files["seen"].sum()),
    }
    named = skipped.assign(label=skipped["label"].map(dict(enumerate(CLASS_NAMES))))
    result["skipped"] = named[["path", "label", "split", "status", "reason"]].to_dict("records")
    result["models"] = [card.model_dump(exclude={"history"}) for card in cards]
    return result


def resampled_figures(scores: pd.DataFrame) -> pd.DataFrame:
    """Over whole files. Those of two experiments on the same files pair up, row by row."""
    seeds = scores[scores["change"] == ORIGINAL].groupby("seed")
    return pd.DataFrame(resample_mean([file_scores(rows) for _, rows in seeds]))


def robustness_curves(scores: pd.DataFrame) -> dict[str, list[Metrics]]:
    """For each change, the figures of whole files at each `amount`, starting from None."""
    plain, curves = scores[scores["change"] == ORIGINAL], {}
    for change, rows in scores[scores["change"] != ORIGINAL].groupby("change", sort=False):
        points = [
            (None, plain[plain["path"].isin(rows["path"])]),
            *rows.groupby("amount", sort=False),
        ]
        curves[change] = [{"amount": n, **_metrics([file_scores(own)])} for n, own in points]
    return curves


def measure(scores: pd.DataFrame) -> Tree:
    """By level, the figures of all items, of each domain and of each subset."""
    return _across([_scopes(scores)], _metrics)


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


def subsets(scores: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """`codec_matched`: the groups whose reals and fakes share one codec, if only some do.
    `unseen`: the files that training and validation leak nothing of, if only some are so."""
    groups = scores.groupby("group")
    paired = groups["label"].transform("nunique") == 2
    matched = paired & (groups["codec"].transform("nunique") == 1)
    found = {"codec_matched": scores[matched]} if 0 < matched.sum() < paired.sum() else {}
    return found | ({"unseen": scores[~scores["seen"]]} if scores["seen"].nunique() == 2 else {})


def _scopes(scores: pd.DataFrame) -> Tree:
    return {
        level: {"all": table, "domains": domains(table), "subsets": subsets(table)}
        for level, table in levels(scores).items()
    }


def _scopes_by_change(scores: pd.DataFrame) -> Tree:
    """With several folds this pools the scores, each judged by its own fold's threshold."""
    changed = {name: _scopes(rows) for name, rows in scores.groupby("change", sort=False)}
    return {"test": changed.pop(ORIGINAL)} | ({"changes": changed} if changed else {})


def _of_models(scores: pd.DataFrame, cards: list[Card]) -> Tree:
    scores, result = scores[scores["change"] == ORIGINAL], Tree()
    if len(cards) > 1:
        result["folds"] = [measure(fold) for _, fold in scores.groupby("fold")]
    if "radius" in cards[0].learned:
        result["ring"] = _ring(file_scores(scores), cards)
    return result


def _across(trees: list[Any], combine: Callable[[list[Any]], Any]) -> Any:
    """Combine trees of one shape, leaf by leaf. Counts, text and None are the same in each."""
    first = trees[0]
    if isinstance(first, dict):
        return {key: _across([tree[key] for tree in trees], combine) for key in first}
    if isinstance(first, list):
        return [_across(list(items), combine) for items in zip(*trees, strict=True)]
    return combine(trees) if isinstance(first, float | pd.DataFrame) else first


def _metrics(only: list[pd.DataFrame]) -> Metrics:
    [scores] = only
    return compute_metrics(scores["label"], scores["p_fake"], scores["threshold"])


def _intervals(seeds: list[pd.DataFrame]) -> Tree:
    figures = resample_mean(seeds)
    return {name: interval(figures[name]) for name in FIGURES}


def _ring(files: pd.DataFrame, cards: list[Card]) -> Tree:
    """Where each class's embeddings ended, against the middle of the gap between the two radii."""
    radii = pd.DataFrame([card.learned for card in cards], index=range(1, len(cards) + 1))
    outside = files["norm"] > files["fold"].map((radii["radius"] + radii["outer_radius"]) / 2)
    ring: Tree = {name: float(radii[name].mean()) for name in ("radius", "outer_radius")}
    for label, rows in files.groupby("label"):
        ring[CLASS_NAMES[label]] = {
            "mean_norm": float(rows["norm"].mean()),
            "share_outside": float(outside[rows.index].mean()),
        }
    return ring
