"""Files of one split that a model has, in effect, already met in an earlier one."""

from typing import Any

import pandas as pd

from ringpass.datasets.labels import SPLITS
from ringpass.datasets.splits import without_split

Finding = dict[str, Any]
_WHAT = {
    "exact_duplicate": "byte-for-byte copies of files in",
    "near_duplicate": "re-encoded, resized or near copies of files in",
    "fake_apart_from_source": "fakes whose real, or reals whose fake, is in",
    "shared_group": "in groups that are also in",
    "shared_source": "from people or videos of the same name as some in",
}


def find_leaks(manifest: pd.DataFrame) -> list[Finding]:
    """A finding for each kind and split, whose `files` each name one file that they repeat."""
    findings, manifest = [], manifest.assign(source=_sources(manifest))
    for number, split in enumerate(SPLITS[1:], 1):
        later = manifest[manifest["split"] == split]
        earlier = manifest[manifest["split"].isin(SPLITS[:number])]
        new = later[~later["content"].isin(earlier["content"])]
        pairs = {
            "exact_duplicate": _meet(later, earlier, ["content"]),
            "near_duplicate": _meet(new, earlier, ["family", "label"]),
            "fake_apart_from_source": _meet(
                new.assign(label=1 - new["label"]), earlier, ["family", "label"]
            ),
            "shared_group": _meet(later, earlier, ["group"]),
            "shared_source": _meet(
                later[~later["group"].isin(earlier["group"])].dropna(subset="source"),
                earlier,
                ["source"],
            ),
        }
        for kind, files in pairs.items():
            if files:
                message = f"{len(files)} of the {len(later)} {split} files are {_WHAT[kind]} "
                message += " or ".join(SPLITS[:number]) + "."
                findings.append(
                    {"kind": kind, "category": "leak", "message": message, "split": split}
                    | {"files": files}
                )
    return findings


def find_contradictions(manifest: pd.DataFrame) -> list[Finding]:
    reals, fakes = (manifest[manifest["label"] == label] for label in (0, 1))
    if not (files := _meet(fakes, reals, ["content"])):
        return []
    message = f"{len(files)} files labelled fake have the very bytes of files labelled real."
    return [
        {"kind": "conflicting_labels", "category": "labels", "message": message, "files": files}
    ]


def _sources(manifest: pd.DataFrame) -> pd.Series:
    """The name of a group of several like files. A bare number may only restart in each split."""
    names = without_split(manifest["group"])
    several = manifest.groupby(["group", "label", "domain"])["path"].transform("size") > 1
    return names.where(several & ~names.str.isdigit())


def _meet(files: pd.DataFrame, others: pd.DataFrame, keys: list[str]) -> list[dict[str, str]]:
    first = others.drop_duplicates(keys)[[*keys, "path"]].rename(columns={"path": "repeats"})
    return files.merge(first, on=keys)[["path", "repeats"]].to_dict("records")
