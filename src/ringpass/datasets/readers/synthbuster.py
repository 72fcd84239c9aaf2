"""Synthbuster: `<generator>/r000da54ft.png`, beside the RAISE photographs behind its prompts."""

import re

from ringpass.datasets.labels import FAKE, REAL
from ringpass.datasets.readers.class_folders import label_named
from ringpass.datasets.readers.tree import Entry, Folder, Reading, Tree, stem

_GENERATORS = {
    "dalle2", "dalle3", "firefly", "glide", "midjourney-v5", "stable-diffusion-1-3",
    "stable-diffusion-1-4", "stable-diffusion-2", "stable-diffusion-xl",
}  # fmt: skip
_REALS = re.compile(r"(real[_-])?raise([_-]?1k)?", re.IGNORECASE)
_RAISE_NAME = re.compile(r"r[0-9a-f]{8}t")


def claims(tree: Tree) -> list[Folder]:
    """Not `fake/dalle2`, which is a plain folder."""
    labels = _labels(tree)
    fakes = [f for f in labels if labels[f] == FAKE and FAKE not in map(label_named, f)]
    is_sure = len(fakes) > 1 or any(
        "synthbuster" in (tree.above + folder)[-2:]
        or _RAISE_NAME.fullmatch(stem(tree.folders[folder][0]))
        for folder in fakes
    )
    return list(labels) if is_sure else []


def read(tree: Tree) -> Reading:
    for folder, label in _labels(tree).items():
        domain = folder[-1] if label == FAKE else "raise"
        yield from (Entry(path, label, "test", stem(path), domain) for path in tree.folders[folder])


def _labels(tree: Tree) -> dict[Folder, int]:
    labels = {}
    for folder in filter(None, tree.folders):
        if folder[-1] in _GENERATORS:
            labels[folder] = FAKE
        elif _REALS.fullmatch(folder[-1]) or label_named(folder[-1]) == REAL:
            labels[folder] = REAL
    return labels
