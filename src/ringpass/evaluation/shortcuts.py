"""Traits of storage that predict the label alone, and so can pass for detection."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from ringpass.datasets.crop_settings import MatchSettings
from ringpass.datasets.domains import domains
from ringpass.datasets.labels import CLASS_NAMES
from ringpass.evaluation.leaks import Finding
from ringpass.scoring.metrics import compute_metrics

TRAITS = {
    "format": "The file format",
    "size": "The size in pixels",
    "file_size": "The size in bytes",
    "jpeg_quality": "The JPEG quality",
    "earlier_jpeg": "The trace of an earlier JPEG pass",
    "codec": "The codec",
    "bit_rate": "The bit rate",
    "frame_rate": "The frame rate",
    "faceless_frames": "The share of faceless frames",
}
LEAST_AUC = 0.65
_BLATANT_AUC = 0.95
FALSE_ALARMS = 0.005  # the chance of any finding where labels are random, shared among the tests
_LEAST_FILES, _FILES_PER_CELL, _MOST_CELLS = 10, 15, 8
_UNITS = {"file_size": (1e3, " kB"), "bit_rate": (1e3, " kbit/s"), "faceless_frames": (0.01, "%")}


class Association(NamedTuple):
    scope: str
    auc: float
    chance: float  # of one as strong, were the labels random
    files: pd.DataFrame


def find_shortcuts(files: pd.DataFrame) -> list[Finding]:
    """`files` has the manifest's columns, and those of the traits."""
    tests = {trait: list(_associations(files, trait)) for trait in TRAITS if trait in files}
    bar = FALSE_ALARMS / max(1, sum(map(len, tests.values())))
    findings = []
    for trait, tried in tests.items():
        if found := [test for test in tried if test.chance < bar and test.auc >= LEAST_AUC]:
            shown = found[0] if found[0].scope == "all files" else max(found, key=lambda t: t.auc)
            classes = shown.files.groupby("label")
            typical = {CLASS_NAMES[label]: _typical(own, trait) for label, own in classes}
            message = (
                f"{TRAITS[trait]} alone predicts the label, with an AUC of {shown.auc:.2f} in "
                f"{shown.scope}. Reals: {typical['real']}. Fakes: {typical['fake']}."
            )
            scopes = {test.scope: test.auc for test in found}
            others = [f"{s} ({auc:.2f})" for s, auc in scopes.items() if s != shown.scope]
            if others and shown.scope != "all files":
                message += f" Also in {', '.join(others)}."
            findings.append(
                {"kind": trait, "category": "shortcut", "message": message, "auc": shown.auc}
                | {"scopes": scopes}
            )
    return sorted(findings, key=lambda finding: -finding["auc"])


def suggest_match(files: pd.DataFrame, findings: list[Finding]) -> MatchSettings:
    """No harsher than it must be: as small and as compressed as the poorest tenth of a class."""

    def poorest(values: pd.Series) -> float:
        return float(values.groupby(files["label"]).quantile(0.1, "lower").min())

    chosen: dict[str, Any] = {"side": None}
    if any(finding["kind"] == "size" for finding in findings):
        chosen["side"] = int(np.clip(poorest(files[["width", "height"]].min(axis=1)), 32, 1024))
    if "jpeg_quality" in files:
        chosen["jpeg"] = int(min(MatchSettings().jpeg, poorest(files["jpeg_quality"])))
    return MatchSettings(**chosen)


def _associations(files: pd.DataFrame, trait: str) -> Iterator[Association]:
    files = files.dropna(subset=trait)
    tested, by_domain = files["split"] == "test", domains(files)
    scopes = {"all files": files}
    if tested.nunique() == 2:
        scopes |= {"train and val": files[~tested], "test": files[tested]}
    if len(by_domain) > 1:
        scopes |= {f"the domain {name}": own for name, own in by_domain.items()}
    for scope, own in scopes.items():
        if len(own) < _LEAST_FILES or own["label"].nunique() < 2:
            continue
        cells = own["label"].groupby(_cells(own[trait]))
        if cells.ngroups > 1:
            # Each file is scored by the share of fakes among those that are stored like it.
            shares, overall = cells.transform("mean"), own["label"].mean()
            chi_square = ((shares - overall) ** 2).sum() / (overall * (1 - overall))
            auc = compute_metrics(own["label"], shares, 0.5)["auc"]
            # Frames of one video are one witness. But a format that parts the classes is plain to
            # see, however few the sources.
            if auc < _BLATANT_AUC or pd.api.types.is_numeric_dtype(own[trait]):
                chi_square *= own.groupby(["group", "label", "domain"]).ngroups / len(own)
            yield Association(scope, auc, float(chdtrc(cells.ngroups - 1, chi_square)), own)


def _cells(values: pd.Series) -> Any:
    """A common value has a cell of its own, since one size of fake may lie amid the reals' sizes.
    Other numbers are cut into ranges, and other names are pooled."""
    cells = int(np.clip(len(values) // _FILES_PER_CELL, 2, _MOST_CELLS))
    common = values.map(values.value_counts()) >= max(3, len(values) / (2 * _MOST_CELLS))
    rest: Any = 0
    if pd.api.types.is_numeric_dtype(values):
        rest = np.ceil(cells * values.rank(pct=True))
    return np.where(common, -1 - pd.factorize(values)[0], rest)


def _typical(files: pd.DataFrame, trait: str) -> str:
    values = files[trait]
    if not pd.api.types.is_numeric_dtype(values):
        shares = values.value_counts(normalize=True).head(3)
        return ", ".join(f"{share:.0%} {name}" for name, share in shares.items())
    ends = files.sort_values(trait).iloc[[len(files) // 10, -1 - len(files) // 10]]
    scale, unit = _UNITS.get(trait, (1, ""))
    names = [
        f"{end['width']:.0f}x{end['height']:.0f}"
        if trait == "size"
        else f"{float(f'{end[trait] / scale:.4g}'):,g}{unit}"
        for _, end in ends.iterrows()
    ]
    return "mostly " + " to ".join(dict.fromkeys(names))
