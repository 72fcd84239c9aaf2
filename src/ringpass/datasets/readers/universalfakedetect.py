"""UniversalFakeDetect's diffusion set: `<generator>/1_fake` and `imagenet|laion/0_real`."""

from ringpass.datasets.labels import FAKE, REAL
from ringpass.datasets.readers.class_folders import label_named, split_named
from ringpass.datasets.readers.tree import Entry, Folder, Reading, Tree, stem

_OWN_NAMES = {"ldm_100", "ldm_200", "ldm_200_cfg", "glide_100_10", "glide_100_27", "glide_50_27"}
_FOLDERS = {(name, "1_fake") for name in (*_OWN_NAMES, "guided", "dalle")} | {
    (name, "0_real") for name in ("imagenet", "laion")
}


def claims(tree: Tree) -> list[Folder]:
    """`dalle` or `imagenet` alone could be anyone's."""
    found = [
        folder
        for folder in tree.folders
        if folder[-2:] in _FOLDERS and {"train", "val"}.isdisjoint(map(split_named, folder))
    ]
    names = {name for folder in found for name in (tree.above + folder)[-3:-1]}
    is_sure = not names.isdisjoint({*_OWN_NAMES, "diffusion_datasets"})
    is_sure = is_sure or len({folder[-2] for folder in found}) > 1
    # Repacked copies give each generator its reals.
    homes = {folder[:-1] for folder in found if is_sure}
    return [folder for folder in tree.folders if folder and folder[:-1] in homes]


def read(tree: Tree) -> Reading:
    labels = {folder: label_named(folder[-1]) for folder in tree.folders if len(folder) > 1}
    with_reals = {folder[-2] for folder, label in labels.items() if label == REAL}
    for folder, label in labels.items():
        if label is None:
            continue
        domain, reals = folder[-2], ""
        if label == FAKE and domain not in with_reals:
            reals = "imagenet" if domain == "guided" else "laion"
        for path in tree.folders[folder]:
            yield Entry(path, label, "test", f"{domain}/{stem(path)}", domain, reals)
