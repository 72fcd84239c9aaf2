"""The tables that every report has, from each evaluation's metrics.json."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import combinations
from typing import Any

import pandas as pd

from ringpass.datasets.readers.tree import DEFAULT_DOMAIN
from ringpass.evaluation.bootstrap import LEAST_GROUPS, interval
from ringpass.evaluation.estimates import Estimate
from ringpass.evaluation.results import Tree
from ringpass.evaluation.settings import MATCHED, UNMATCHED
from ringpass.report.sheets import Sheet, Value
from ringpass.report.tables import METRIC_NAMES
from ringpass.scoring.metrics import FIGURES

Results = Mapping[str, Tree]
Place = tuple[str | int, ...]  # the keys that lead to one set of figures
_SUBSETS = {"unseen": "without leaked files", "codec_matched": "pairs that share a codec"}
_BESIDE_AUC = [name for name in FIGURES if name not in ("auc", "accuracy")]
_COMPARED = ("auc", "balanced_accuracy", "eer")
_ALL_PAIRS_UP_TO = 4  # evaluations on one test set
_FEW_GROUPS = 20


def whole_files(result: Tree) -> str:
    """The name of that level."""
    return next(iter(result["test"]))


def figure(result: Tree, place: Place, metric: str) -> Estimate | None:
    value, spread, bounds = (
        _at(tree, (*place, metric)) for tree in (result, result.get("spread"), result["intervals"])
    )
    return None if value is None else Estimate(value, spread, bounds and tuple(bounds))


def cohorts(results: Results) -> list[list[str]]:
    """The evaluations of each test set, best first."""
    found = defaultdict(list)
    for name, result in results.items():
        found[result["test_set"]["dataset"], result["test_set"]["hash"]].append(name)

    def error(name: str) -> float:
        figures = results[name]["test"][whole_files(results[name])]["all"]
        return -(figures["accuracy"] if figures["auc"] is None else figures["auc"])

    return [sorted(names, key=error) for names in found.values()]


def leaderboard(results: Results) -> Sheet:
    ranked = [name for cohort in cohorts(results) for name in cohort]
    checks: dict[str, dict[str, Estimate | None]] = defaultdict(dict)
    for name, result in results.items():
        level = whole_files(result)
        for change, head in (
            (UNMATCHED, "AUC, files that were matched"),
            (MATCHED, "AUC, matched"),
        ):
            if levels := result.get("changes", {}).get(change):
                checks[head][name] = figure(
                    result, ("changes", change, next(iter(levels)), "all"), "auc"
                )
        if "unseen" in result["test"][level]["subsets"]:
            unseen = figure(result, ("test", level, "subsets", "unseen"), "auc")
            checks["AUC, without leaks"][name] = unseen
    rows: list[list[Value]] = []
    remarks = [
        "On whole test files, with 95% intervals by bootstrap over groups. Each model's epoch, "
        "calibration and threshold come from validation data."
    ]
    for name in ranked:
        result = results[name]
        place = "test", whole_files(result), "all"
        counts = _at(result, place)
        rows.append(
            [name, result["test_set"]["dataset"]]
            + [figure(result, place, "auc"), *(check.get(name) for check in checks.values())]
            + [figure(result, place, metric) for metric in _BESIDE_AUC]
            + [counts["reals"], counts["fakes"]]
        )
        if "undefined" in counts:
            remarks.append(f"Some figures of {name} are not defined: {counts['undefined']}.")
    if any("spread" in result for result in results.values()):
        remarks.append("With several seeds, a figure is their mean ± their standard deviation.")
    if "AUC, matched" in checks:
        remarks.append(
            "Matched: the test files, all given one size and compression. A drop means that the "
            "model leans on a shortcut, or that compression hides what it looks for."
        )
    if few := [name for name in ranked if results[name]["test_set"]["groups"] < _FEW_GROUPS]:
        remarks.append(
            f"With under {_FEW_GROUPS} test groups an interval is too narrow, and with under "
            f"{LEAST_GROUPS} of a class none is given. Such are {', '.join(few)}."
        )
    heads = ["Experiment", "Tested on", "AUC", *checks, *(METRIC_NAMES[m] for m in _BESIDE_AUC)]
    return Sheet("Leaderboard", [*heads, "Reals", "Fakes"], rows, remarks)


def differences(results: Results, resamples: Mapping[str, pd.DataFrame]) -> Sheet:
    rows: list[list[Value]] = []
    for cohort in cohorts(results):
        pairs = list(combinations(cohort, 2))
        for first, second in pairs if len(cohort) <= _ALL_PAIRS_UP_TO else pairs[: len(cohort) - 1]:
            gaps = [(resamples[first][m] - resamples[second][m]).to_numpy() for m in _COMPARED]
            found = [None if pd.isna(g[0]) else Estimate(g[0], None, interval(g)) for g in gaps]
            bounds = found[0] and found[0].interval
            reading = "yes" if bounds and bounds[0] > 0 else "no" if bounds else "cannot be told"
            rows.append([first, second, *found, reading])
    heads = ["Experiment", "Minus", *(METRIC_NAMES[m] for m in _COMPARED), "AUC gap beyond chance"]
    remark = (
        "Between experiments on the same test files, with both under the same resamples. An "
        "interval shows the chance in the test files, not that in training or in picking the best."
    )
    return Sheet("Paired differences", heads, rows, [remark])


def transfer(results: Results) -> tuple[Sheet, set[tuple[int, int]]]:
    """The AUC of each model on each domain, and the cells of the domains that it was trained on."""
    cells: dict[tuple[str, str], dict[str, Estimate | None]] = defaultdict(dict)
    familiar, datasets = set(), {result["test_set"]["dataset"] for result in results.values()}

    def label(dataset: str, domain: str) -> str:
        if domain == DEFAULT_DOMAIN:
            return dataset
        return f"{dataset}: {domain}" if len(datasets) > 1 else domain

    for result in results.values():
        model, level = result["models"][0], whole_files(result)
        home, counts = model["provenance"]["dataset"], model["data"]["train"]
        learned = [label(home, domain) for domain in counts if counts[domain]["fake"]]
        row = model["provenance"]["experiment"], ", ".join(learned)
        familiar |= {(row, column) for column in learned}
        for domain in result["test"][level]["domains"]:
            auc = figure(result, ("test", level, "domains", domain), "auc")
            cells[row].setdefault(label(result["test_set"]["dataset"], domain), auc)
    columns = list(dict.fromkeys(column for own in cells.values() for column in own))
    rows: list[list[Value]] = [[*row, *map(own.get, columns)] for row, own in cells.items()]
    marks = {
        (y, x)
        for y, row in enumerate(cells)
        for x, column in enumerate(columns, 2)
        if (row, column) in familiar
    }
    remark = "AUC on whole files. 0.5 is chance; below it, a model ranks fakes as the more real."
    return Sheet("Train by test", ["Model", "Trained on", *columns], rows, [remark]), marks


def breakdown(name: str, result: Tree) -> Sheet:
    """One evaluation: by level, domain, subset, change and fold."""
    metrics = ("auc", *_BESIDE_AUC, "accuracy")
    rows: list[list[Value]] = []
    reasons = {}
    for level in result["test"]:
        for items, place in _parts(result, level):
            if counts := _at(result, place):
                figures = (figure(result, place, metric) for metric in metrics)
                rows.append([level, items, counts["reals"], counts["fakes"], *figures])
                reasons[items] = counts.get("undefined")
    remarks = [
        f"In {items}, figures are empty since {why}." for items, why in reasons.items() if why
    ]
    return Sheet(
        name,
        ["By", "Items", "Reals", "Fakes", *map(METRIC_NAMES.__getitem__, metrics)],
        rows,
        remarks,
    )


def _parts(result: Tree, level: str) -> Iterator[tuple[str, Place]]:
    scopes = result["test"][level]
    held_out = (
        result["models"][0]["provenance"]["upstream"].get("synthesize", {}).get("held_out", [])
    )
    yield "all", ("test", level, "all")
    for domain in scopes["domains"] if len(scopes["domains"]) > 1 else ():
        note = " (held out of training)" * (domain in held_out)
        yield domain + note, ("test", level, "domains", domain)
    for subset in scopes["subsets"]:
        yield _SUBSETS[subset], ("test", level, "subsets", subset)
    # A part of a mixture may be all clips, and so name its levels otherwise.
    depth = list(result["test"]).index(level)
    parts: list[tuple[str, Place]] = [(c, ("changes", c)) for c in result.get("changes", {})]
    parts += [(f"fold {n + 1}", ("folds", n)) for n in range(len(result.get("folds", [])))]
    for items, place in parts:
        for own in list(_at(result, place))[depth : depth + 1]:
            yield items, (*place, own, "all")


def _at(tree: Any, place: Place) -> Any:
    """None where there is no such place."""
    for key in place:
        tree = tree.get(key) if isinstance(tree, dict) else tree and tree[key]
    return tree
