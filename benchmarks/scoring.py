"""Scoring a folder of images and a few clips: ringpass, a plain loop, and the forward pass alone.

python benchmarks/scoring.py $DATA/gan-faces/test/stylegan2 $DATA/uadfv/fake/000*.mp4

The networks have random weights, which cost as much as trained ones.
"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch
from harness import race, show
from plain_faces import plain_crops
from plain_spectra import plain_bihpf, read_gray

import ringpass
from ringpass.common.parallel import available_cores
from ringpass.common.process import keep_freed_memory
from ringpass.common.settings import Part
from ringpass.datasets.crop_settings import ImageSettings
from ringpass.faces.settings import FaceSettings
from ringpass.media.kinds import expand, is_media, is_video
from ringpass.models.bundle import save_bundle
from ringpass.models.card import Card
from ringpass.models.detector import Detector
from ringpass.models.settings import DetectorSettings
from ringpass.scoring.scores import BATCH_SIZE, score_batches


def random_model(folder, crop, precision="float32", **settings):
    """A bundle, and its detector as plain PyTorch would hold it."""
    settings = DetectorSettings(**settings)
    detector = Detector(settings, crop.options["size"], pretrained=False).eval()
    detector.branches[0].deviation.fill_(100 if crop.name == "images" else 1)
    empty = {"learned": {}, "training": {}, "history": [], "provenance": {}}
    save_bundle(
        folder, detector, Card(crop=crop, detector=settings, threshold=0.5, epoch=1, **empty)
    )
    model = ringpass.load(folder, precision=precision)
    return model, detector.to(model.detector.device)


@torch.inference_mode()
def plain_score(detector, inputs):
    inputs = torch.tensor(inputs, dtype=torch.float32, device=detector.device).contiguous()
    logits = detector.head.logits(detector.branches[0].backbone(inputs))
    return logits.softmax(1)[:, 1].mean().item()


def compare(title, paths, model, plain, crops, rounds):
    size, scores = model.card.crop.options["size"], {}
    batches = torch.zeros(crops, size, size, 3, dtype=torch.uint8).split(BATCH_SIZE)
    contenders = {
        "plain": lambda _: scores.update(plain=list(map(plain, paths))),
        "ringpass": lambda _: scores.update(ours=model.predict(paths)["p_fake"]),
        "its forward pass alone": lambda _: score_batches(model.detector, batches, model.precision),
    }
    show(title, race(contenders, rounds), len(paths), "files")
    print(f"  largest difference in p_fake {np.abs(scores['ours'] - scores['plain']).max():.1e}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+", type=Path)
    parser.add_argument("--backbone", default="resnet18")
    parser.add_argument("--precision", default="auto", help="of ringpass; plain is float32")
    parser.add_argument("--rounds", type=int, default=2)
    options = parser.parse_args()
    paths = list(filter(is_media, expand(options.paths)))
    where = f"{options.backbone}, {available_cores()} cores"
    keep_freed_memory()  # as the command does; it helps the plain loop too

    with TemporaryDirectory() as scratch:
        if images := [path for path in paths if not is_video(path)]:
            crop = Part(name="images", **ImageSettings().model_dump())
            settings = {"backbone": options.backbone, "representation": "bihpf"}
            model, network = random_model(
                Path(scratch, "images"), crop, options.precision, **settings
            )

            def plain_image(path):
                return plain_score(network, plain_bihpf(read_gray(path))[None, None] / 100)

            title = f"{len(images)} images, BiHPF at 256 px, {where}"
            compare(title, images, model, plain_image, len(images), options.rounds)
        if clips := list(filter(is_video, paths)):
            crop = Part(name="faces", **FaceSettings(size=128, keep="all").model_dump())
            model, network = random_model(
                Path(scratch, "clips"), crop, options.precision, backbone=options.backbone
            )

            def plain_clip(path):
                faces = np.stack(list(plain_crops(path, 32, 128)))
                return plain_score(network, faces[..., ::-1].transpose(0, 3, 1, 2) / 255)

            title = f"{len(clips)} clips, 32 faces at 128 px, {where}"
            compare(title, clips, model, plain_clip, 32 * len(clips), options.rounds)


if __name__ == "__main__":
    main()
