"""The manifest: one row per file, with `path`, `label`, `split`, `group`, `domain`, `content`."""

import pandas as pd

from ringpass.common.errors import RingpassError
from ringpass.common.progress import name_some
from ringpass.datasets.labels import CLASS_NAMES, SPLITS
from ringpass.datasets.layouts import read_layout
from ringpass.datasets.listing import Listing
from ringpass.datasets.settings import IndexSettings
from ringpass.datasets.splits import complete_splits, merge_copies


def build_manifest(listing: Listing, settings: IndexSettings) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The manifest, and the files that it leaves out, each with a `reason`."""
    media = [path for path, content in listing.items() if content]
    if not media:
        raise RingpassError("it holds no images or videos")
    manifest = pd.DataFrame(read_layout(media, settings.layout)).astype({"split": object})
    manifest["content"] = manifest["path"].map(listing)
    manifest["group"] = merge_copies(manifest)
    shares = {"test": settings.test_share, "val": settings.val_share}
    manifest["split"] = complete_splits(manifest, shares, settings.split_seed)

    labelled = set(manifest["path"])
    left_out = [
        (path, "in no class folder" if content else "not an image or video by its extension")
        for path, content in listing.items()
        if path not in labelled
    ]
    return manifest, pd.DataFrame(left_out, columns=["path", "reason"], dtype=str)


def describe_manifest(manifest: pd.DataFrame, left_out: pd.DataFrame) -> str:
    counts = manifest.value_counts(["split", "label"])
    lines = [f"{len(manifest)} files in {manifest['group'].nunique()} groups"]
    for split in SPLITS:
        classes = (f"{counts.get((split, n), 0)} {name}" for n, name in enumerate(CLASS_NAMES))
        lines.append(f"  {split}: {', '.join(classes)}")
    for reason, paths in left_out.groupby("reason")["path"]:
        lines.append(f"  left out, {reason}: {name_some(list(paths))}")
    return "\n".join(lines)
