"""Training speed in images per second: ringpass, a plain loop, and the step alone, in one run.

python benchmarks/training.py bihpf    # ResNet-50 at 256 px
python benchmarks/training.py crl      # two Xceptions at 299 px
"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from harness import build_cache, make_images, now, show
from plain_training import Files, OneBranch, TwoBranches, plain_steps

from ringpass.common.parallel import available_cores
from ringpass.models.hardware import pick_device
from ringpass.models.settings import DetectorSettings
from ringpass.training import loop
from ringpass.training.settings import TrainSettings

DETECTORS = {
    "bihpf": (256, {"backbone": "resnet50", "representation": "bihpf"}),
    "crl": (
        299,
        {"backbone": "legacy_xception", "representation": ["rgb", "haar"], "loss": "ring"},
    ),
}
WARM_UP = 5  # steps that neither side is timed on


def ringpass_seconds(cache, architecture, settings, checkpoint):
    """Per step within the real loop, and per step on one batch that is already on the device."""
    marks, make_step = [], loop.make_step
    timed = settings.steps_per_epoch - WARM_UP

    def make_timed_step(state, *rest):
        step = make_step(state, *rest)

        def timed_step(batch, labels):
            step(batch, labels)
            if state.step in (WARM_UP, settings.steps_per_epoch):
                marks.append(now())
            if len(marks) == 2:
                batch, labels = batch.to(state.detector.device), labels.to(state.detector.device)
                for _ in range(timed):
                    step(batch, labels)
                    state.step = settings.steps_per_epoch
                marks.append(now())

        return timed_step

    loop.make_step = make_timed_step
    rows = cache.rows_by_split(cache.files)
    loop.train(cache, rows["train"], rows["val"], architecture, settings, checkpoint)
    loop.make_step = make_step
    return np.diff(marks) / timed


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("detector", choices=DETECTORS)
    parser.add_argument("--steps", type=int, default=200)
    parser.add_argument("--batch-size", type=int, default=32)
    parser.add_argument("--images", type=int, default=512)
    parser.add_argument("--backbone", help="in place of the paper's")
    parser.add_argument("--compile", nargs="+", default=["never"], choices=["never", "always"])
    options = parser.parse_args()
    size, detector = DETECTORS[options.detector]
    architecture = DetectorSettings(
        **detector | {"backbone": options.backbone or detector["backbone"]}
    )
    cores, device, steps = available_cores(), pick_device(), WARM_UP + options.steps

    with TemporaryDirectory() as scratch:
        root = Path(scratch)
        paths = make_images(root / "data", options.images, size)
        files = [(path, number % 2) for number, path in enumerate(paths)]
        model = (OneBranch if options.detector == "bihpf" else TwoBranches)(architecture.backbone)
        dataset = Files(files, options.detector, size)
        plain = plain_steps(model, dataset, options.batch_size, steps, device)
        marks = [now() for step in plain if step in (WARM_UP, steps)]
        seconds = {"plain": (marks[1] - marks[0]) / options.steps}

        cache = build_cache(root / "data", root, size, spectra=options.detector == "bihpf")
        for mode in options.compile:
            settings = TrainSettings(
                pretrained=False,
                epochs=1,
                steps_per_epoch=steps,
                batch_size=options.batch_size,
                compile=mode,
            )
            in_loop, alone = ringpass_seconds(cache, architecture, settings, root / mode)
            seconds |= {
                f"ringpass, compile {mode}": in_loop,
                f"its step alone, compile {mode}": alone,
            }

    title = f"{architecture.backbone}, batch {options.batch_size}, {device}, {cores} cores"
    show(title, seconds, options.batch_size, "images")


if __name__ == "__main__":
    main()
