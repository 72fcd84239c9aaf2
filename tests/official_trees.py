"""Tiny datasets in the official layouts. No two files of a tree have the same content."""

import json
from itertools import count

from samples import save_image, save_video, scene, texture

METHODS = ("Deepfakes", "Face2Face", "FaceSwap", "NeuralTextures")


def forensynths(
    root, train_categories=("car", "horse"), test_domains=("progan/horse", "biggan"), per_class=4
):
    """Each training category is in `train` and in `val`."""
    folders = [f"{split}/{name}" for split in ("train", "val") for name in train_categories]
    seeds = count()
    for folder in folders + [f"test/{domain}" for domain in test_domains]:
        for fake, name in enumerate(("0_real", "1_fake")):
            for n in range(per_class):
                save_image(root / folder / name / f"{n:05}.png", texture(next(seeds), fake))
    return root


def faceforensics(root, compressions=("c23",), pairs=(2, 1, 1), methods=METHODS):
    """`pairs` counts those of train, val and test. Each gives two reals, and two fakes a method."""
    ids, seeds = (f"{n:03}" for n in count()), count()
    (root / "splits").mkdir(parents=True, exist_ok=True)
    for split, size in zip(("train", "val", "test"), pairs, strict=True):
        listed = [[next(ids), next(ids)] for _ in range(size)]
        (root / "splits" / f"{split}.json").write_text(json.dumps(listed))
        for a, b in listed + [pair[::-1] for pair in listed]:
            for level in compressions:
                _clip(root / f"original_sequences/youtube/{level}/videos/{a}.mp4", next(seeds))
                for method in methods:
                    path = root / f"manipulated_sequences/{method}/{level}/videos/{a}_{b}.mp4"
                    _clip(path, next(seeds), fake=True)
    return root


def celeb_df(root, people=5, tested=2):
    """Each person gives two reals and a fake. The list names those of the first `tested`."""
    seeds, lines = count(10_000), []  # unlike any clip of `faceforensics`
    for n in range(people):
        reals = [f"Celeb-real/id{n}_0000.mp4", f"YouTube-real/{n:05}.mp4"]
        for path in (*reals, f"Celeb-synthesis/id{n}_id{(n + 1) % people}_0000.mp4"):
            _clip(root / path, next(seeds), fake=path not in reals)
            if n < tested:
                lines.append(f"{int(path in reals)} {path}\n")
    (root / "List_of_testing_videos.txt").write_text("".join(lines))
    return root


def _clip(path, seed, fake=False):
    frames = [scene((4 * (seed % 8), 5 * t)) for t in range(4)]
    for frame in frames:
        frame[:32, -32:] = texture(seed)  # clear of the face
    save_video(path, [frame // 8 * 7 if fake else frame for frame in frames])
