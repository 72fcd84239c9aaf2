"""The manifest: a row per file, with `path label split group domain reals content family`."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from ringpass.common.errors import RingpassError
from ringpass.common.progress import name_some
from ringpass.datasets.families import find_families, take_fingerprints
from ringpass.datasets.labels import CLASS_NAMES, SPLITS
from ringpass.datasets.layouts import read_layout
from ringpass.datasets.list_files import is_list, is_table
from ringpass.datasets.listing import Listing
from ringpass.datasets.readers.tree import Entry, Tree
from ringpass.datasets.settings import IndexSettings
from ringpass.datasets.splits import complete_splits, join_across_splits, merge_families
from ringpass.datasets.survey import Survey
from ringpass.media.kinds import is_media

MISSING = "listed, but missing"


def build_manifest(
    listing: Listing,
    settings: IndexSettings,
    folder: Path | None = None,
    survey: Survey | None = None,
    auditing: bool = False,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The manifest, and the files that it leaves out, each with a `reason`.

    A layout that has lists reads them from `folder`, the one that was listed. Near copies are
    known only with a `survey`, which decodes the files.
    """
    tree = replace(_tree(listing, settings, folder), auditing=auditing)
    layout, entries, reasons = read_layout(tree, settings.layout)
    entry_of = {entry.path: entry for entry in entries}
    selected = tree.media + tree.elsewhere
    manifest = pd.DataFrame([entry_of[path] for path in selected if path in entry_of])
    manifest["content"] = [listing[path] for path in manifest["path"]]
    absent = [
        entry for entry in entries if entry.path not in listing and settings.takes(entry.path)
    ]
    fingerprints = None
    if survey and settings.near_copies:
        fingerprints = take_fingerprints(survey, _may_be_kept(manifest, settings))
    manifest["family"] = find_families(manifest, fingerprints)
    manifest = _split(manifest.drop(columns="source"), absent, settings)
    manifest.attrs["layout"] = layout

    others = (path for path in listing if not is_media(path) and path not in tree.opened)
    left_out = {path: reasons[path] for path in tree.media if path not in entry_of}
    left_out |= {p: reasons.get(p, "not an image or video by its extension") for p in others}
    left_out |= {entry.path: MISSING for entry in absent if _is_wanted(entry, settings)}
    return manifest, pd.DataFrame(sorted(left_out.items()), columns=["path", "reason"], dtype=str)


def describe_manifest(manifest: pd.DataFrame, left_out: pd.DataFrame) -> str:
    counts = manifest.value_counts(["split", "label"])
    lines = [f"{len(manifest)} files in {manifest['group'].nunique()} groups"]
    if joined := manifest.attrs.get("joined"):
        lines[0] += f", after {joined} were joined to others that show the same thing"
    if layout := manifest.attrs.get("layout"):
        lines.insert(0, f"layout: {layout}")
    for split in SPLITS:
        classes = (f"{counts.get((split, n), 0)} {name}" for n, name in enumerate(CLASS_NAMES))
        dealt = " (dealt)" if split in manifest.attrs.get("dealt", ()) else ""
        lines.append(f"  {split}: {', '.join(classes)}{dealt}")
    for reason, paths in left_out.groupby("reason")["path"]:
        lines.append(f"  left out, {reason}: {name_some(list(paths))}")
    return "\n".join(lines)


def _tree(listing: Listing, settings: IndexSettings, folder: Path | None) -> Tree:
    media = [path for path in listing if is_media(path) and settings.takes(path)]
    if not media and (settings.include or settings.exclude):
        raise RingpassError(
            f"include {settings.include} and exclude {settings.exclude} match no image or video: "
            "a pattern starts from the dataset's folder"
        )
    lists = list(filter(is_list, listing))
    if not media and not any(map(is_table, lists)):  # a table explains itself
        raise RingpassError("it holds no images or videos")
    return Tree(
        media=[path for path in media if not path.startswith("/")],
        elsewhere=[path for path in media if path.startswith("/")],
        lists=lists,
        root=folder and folder.resolve(),
        given_splits=settings.given_splits,
        csv=settings.csv,
    )


def _may_be_kept(manifest: pd.DataFrame, settings: IndexSettings) -> pd.DataFrame:
    is_given = settings.given_splits and set(settings.splits) <= set(manifest["split"])
    return manifest[manifest["split"].isin(settings.splits)] if is_given else manifest


def _split(manifest: pd.DataFrame, absent: list[Entry], settings: IndexSettings) -> pd.DataFrame:
    """Settle each file's group and split, and keep the splits that are asked for."""
    manifest, groups = manifest.astype({"split": object}), manifest["group"]
    shares = {"test": settings.test_share, "val": settings.val_share}
    if settings.given_splits:
        unsplit = manifest["path"][manifest["split"].isna()]
        if 0 < len(unsplit) < len(manifest):  # it may be held-out data, not to be trained on
            raise RingpassError(
                f"{unsplit.iloc[0]} is in no split, but other files are: "
                "put it under train, val or test"
            )
        if any(entry.split == "test" for entry in absent):  # none may pass for the listed test set
            del shares["test"]
        manifest["group"] = merge_families(manifest)
    else:
        manifest = manifest.assign(group=join_across_splits(manifest), split=None)
    given = set(manifest["split"].dropna())
    manifest["split"] = complete_splits(manifest, shares, settings.split_seed)

    kept = manifest[manifest["split"].isin(settings.splits)].reset_index(drop=True)
    if kept.empty:
        held = " and ".join(sorted(set(manifest["split"])))
        raise RingpassError(f"splits: {settings.splits} matches no file; there is only {held}")
    kept.attrs["dealt"] = sorted(set(kept["split"]) - given)
    kept.attrs["joined"] = groups.nunique() - manifest["group"].nunique()
    return kept


def _is_wanted(entry: Entry, settings: IndexSettings) -> bool:
    return not (settings.given_splits and entry.split) or entry.split in settings.splits
