"""A model's settings and figures, under the flat names that an MLflow run has for them."""

import re
from collections.abc import Mapping
from typing import Any

from ringpass.models.card import Card
from ringpass.scoring.metrics import FIGURES


def run_figures(metrics: Mapping[str, Any], card: Card, test: str | None) -> dict[str, float]:
    """One model's share of a metrics.json, which is that of a further `test` if one is named."""
    result = metrics.get("seeds", {}).get(str(card.training["seed"]), metrics)
    own = result.get("folds", [result["test"]])[card.provenance["fold"] - 1]
    prefix = f"{test}." if test else ""
    values = {"best_epoch": card.epoch, **_metric_names(own, f"{prefix}test")}
    if "folds" in result:
        values |= _metric_names(result["test"], f"{prefix}all_folds")
        prefix += "all_folds."
    for change, levels in result.get("changes", {}).items():
        values |= _metric_names(levels, prefix + _plain(change))
    return values


def _metric_names(levels: Mapping[str, Any], prefix: str) -> dict[str, float]:
    """`test_video_auc`, and `test_video_auc/<domain or subset>`."""
    named = {}
    for level, figures in levels.items():
        scopes = {"": figures["all"]}
        for scope, metrics in (*figures["domains"].items(), *figures["subsets"].items()):
            scopes["/" + _plain(scope)] = metrics
        for scope, metrics in scopes.items():
            for name in FIGURES:
                if metrics[name] is not None:
                    named[f"{prefix}_{level}_{name}{scope}"] = metrics[name]
    return named


def _plain(name: str) -> str:
    return re.sub(r"[^\w -]", "_", name)[:200]  # MLflow refuses + @ % =


def flatten(value: Any, prefix: str = "") -> dict[str, Any]:
    if isinstance(value, list) and value and isinstance(value[0], dict):
        value = value[0] if len(value) == 1 else dict(enumerate(value))
    if not isinstance(value, dict):
        return {prefix.removesuffix("."): value}
    return {
        k: v for key, inner in value.items() for k, v in flatten(inner, f"{prefix}{key}.").items()
    }
