"""GenImage: `<generator>/train|val/ai|nature`. Its `val` is the published test set."""

import re
from collections.abc import Iterator

from ringpass.datasets.labels import FAKE, REAL
from ringpass.datasets.readers.tree import DEFAULT_DOMAIN, Entry, Folder, Reading, Tree, stem

_LABELS = {"nature": REAL, "ai": FAKE}
_SPLITS = {"train": "train", "val": "test"}
# The README's `Stable Diffusion V1.4` unpacks as `imagenet_ai_0419_sdv4`.
_GENERATOR = re.compile(
    r"(?:imagenet(?:ai\d*)?)?"
    r"(?:(adm|biggan|glide|midjourney|vqdm|wukong)|(?:sd|stablediffusion)v?1?([45]))"
)
_IMAGENET_NAME = re.compile(r"n\d{8}_\d+|ILSVRC2012_val_\d+")


def claims(tree: Tree) -> list[Folder]:
    """Others use `ai` and `nature` too, so it takes a second sign."""
    folders = list(_folders(tree))
    known = {(name, folder[-2]) for folder in folders if (name := _generator(tree, folder))}
    is_genimage = len(known) > 1 or any(
        any(name.startswith("imagenet_") for name in (tree.above + folder)[-3:])
        or _IMAGENET_NAME.fullmatch(stem(tree.folders[folder][0]))
        for folder in folders
    )
    return folders if is_genimage else []


def read(tree: Tree) -> Reading:
    for folder in _folders(tree):
        label, split = _LABELS[folder[-1].lower()], _SPLITS[folder[-2].lower()]
        domain = _generator(tree, folder) or (DEFAULT_DOMAIN, *folder)[-3]
        for path in tree.folders[folder]:
            yield Entry(path, label, split, f"{domain}/{split}/{stem(path)}", domain)


def _folders(tree: Tree) -> Iterator[Folder]:
    for folder in tree.folders:
        if len(folder) > 1 and folder[-1].lower() in _LABELS and folder[-2].lower() in _SPLITS:
            yield folder


def _generator(tree: Tree, folder: Folder) -> str | None:
    name = ("", *tree.above, *folder)[-3]
    match = _GENERATOR.fullmatch(re.sub(r"[\W_]", "", name.lower()))
    return (match[1] or f"sdv{match[2]}") if match else None
