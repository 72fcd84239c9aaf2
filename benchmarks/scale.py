"""Each command on small and large inputs: seconds and peak memory.

python benchmarks/scale.py files     # a long clip, a 4K clip, a large photograph
python benchmarks/scale.py growth    # every stage on 5,000 small images, and on ten times as many
python benchmarks/scale.py many      # planning and indexing 1,000,000 images and 100,000 clips
python benchmarks/scale.py papers    # a step of the papers' networks, at their batch sizes
"""

import argparse
import os
import subprocess
import sys
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import av
import cv2
import numpy as np
import psutil
from harness import make_images, now
from scoring import random_model

from ringpass.common.hashing import seed_from
from ringpass.common.parallel import available_cores, forked_map
from ringpass.common.settings import Part
from ringpass.faces.settings import FaceSettings
from ringpass.pipeline.study import Study
from workflow import make_study

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from samples import save_image, save_video, scene


def measure(name, words, folder):
    """Memory is that of the process and its workers, with shared pages counted once."""
    start, worked, peak = now(), work_done(), 0
    command = [sys.executable, "-m", "ringpass", *map(str, words)]
    process = psutil.Popen(
        command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    while process.poll() is None:
        try:
            family = [process, *process.children()]
            peak = max(peak, sum(member.memory_full_info().pss for member in family))
            process.wait(0.2)
        except psutil.Error:  # it has ended, or has not yet
            continue
    assert not process.wait(), command
    taken = f"{now() - start:8.1f} s{work_done() - worked:8.1f} s of CPU"
    print(f"{name:44}{taken}{peak / 1e9:7.2f} GB", flush=True)


def work_done():
    return os.times().children_user + os.times().children_system


def make_clip(path, height, seconds):
    """At 30 frames a second, with a key frame every two seconds: one short piece, repeated."""
    size, piece = (height, height * 16 // 9), path.with_name("piece.mp4")

    def quickly(stream):
        stream.options = {"preset": "veryfast", "g": "60"}

    frames = [
        scene((height // 4, t * height // 60), size=size, width=height // 2) for t in range(30)
    ]
    save_video(piece, frames + frames[::-1], prepare=quickly)
    with av.open(path, "w") as out:
        for lap in range(max(1, seconds // 2)):
            with av.open(piece) as source:
                stream = source.streams.video[0]
                copy = out.streams.video[0] if lap else out.add_stream_from_template(stream)
                for packet in filter(lambda packet: packet.size, source.demux(stream)):
                    shift = lap * stream.duration
                    packet.pts, packet.dts, packet.stream = (
                        packet.pts + shift,
                        packet.dts + shift,
                        copy,
                    )
                    out.mux(packet)
    return path


def files(folder, options):
    shrink = options.shrink
    height, width = 3648 // shrink, 5472 // shrink
    photograph = scene((height // 4, width // 4), size=(height, width), width=height // 3)
    inputs = {
        "a small photograph": save_image(folder / "small.jpg", scene((8, 8))),
        "a 20-megapixel photograph": save_image(folder / "large.jpg", photograph),
        "10 minutes at 1080p": make_clip(folder / "long.mp4", 1080 // shrink, 600 // shrink),
        "10 seconds at 4K": make_clip(folder / "4k.mp4", 2160 // shrink, 10 // shrink),
    }
    random_model(folder / "model", Part(name="faces", **FaceSettings(size=128).model_dump()))
    for name, path in inputs.items():
        if options.only not in name:
            continue
        measure(f"faces, {name}", ["faces", path, "--out", path.stem], folder)
        measure(f"predict, {name}", ["predict", "model", path], folder)


def growth(folder, options):
    for count in (5000 // options.shrink, 50_000 // options.shrink):
        make_images(folder / f"{count}/data", count, 64)
        root = make_study(folder / str(count), 64, 1, backbone="test_resnet", batch_size=64)
        measure(
            f"{count} images, init",
            ["init", "../new", "--profile", "images", "--data", "../data"],
            root,
        )
        for stage in Study(root).graph:
            measure(f"{count} images, {stage}", ["stage", stage], root)
        measure(f"{count} images, index", ["index", "../data", "--out", "m.parquet"], root)
        measure(f"{count} images, audit", ["audit", "../data"], root)
        measure(f"{count} images, track", ["track"], root)
        measure(f"{count} images, predict", ["predict", "results/models/rate0", "../data"], root)


def many(folder, options):
    """Each file is the size of a thumbnail and looks like no other, so all are decoded."""
    for profile, count, write in (("images", 10**6, tiny_image), ("videos", 10**5, tiny_clip)):
        data, count = folder / f"{profile}-data", count // options.shrink
        for label, group in product(("real", "fake"), range(100)):
            (data / label / f"source{group}").mkdir(parents=True)
        stems = [f"{data}/{('real', 'fake')[n % 2]}/source{n // 2 % 100}/{n}" for n in range(count)]
        list(forked_map(write, stems, available_cores(), 256))
        measure(
            f"{count} {profile}, init",
            ["init", profile, "--profile", profile, "--data", data],
            folder,
        )
        for name, words in (
            ("the first plan", ["plan"]),
            ("download@", ["stage", "download@source"]),
            ("index@", ["stage", "index@source"]),
            ("a later plan", ["plan"]),
        ):
            measure(f"{count} {profile}, {name}", words, folder / profile)


def noise(stem):
    return np.random.default_rng(seed_from(Path(stem).name)).integers(0, 256, (16, 16, 3), np.uint8)


def tiny_image(stem):
    cv2.imwrite(f"{stem}.png", noise(stem))


def tiny_clip(stem):
    save_video(f"{stem}.mp4", [noise(stem)] * 3, "mpeg4")


def papers(folder, options):
    ring = {"representation": ["rgb", "haar"], "loss": "ring", "data": "pixels"}
    for backbone, size, batch, own in (
        ("resnet18", 256, 16, {}),
        ("resnet50", 256, 64, {}),
        ("legacy_xception", 299, 32, ring),
    ):
        make_images(folder / backbone / "data", 20, size)
        train = {"backbone": backbone, "batch_size": batch, "steps_per_epoch": 1}
        root = make_study(folder / backbone, size, 1, own, **train)
        for stage in list(Study(root).graph)[:-2]:
            measure(f"{backbone}, batch {batch}, {stage}", ["stage", stage], root)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    cases = {case.__name__: case for case in (files, growth, many, papers)}
    parser.add_argument("case", choices=cases)
    parser.add_argument("--shrink", type=int, default=1, help="divides every size")
    parser.add_argument("--only", default="", help="the files with this in their name")
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        cases[options.case](Path(scratch), options)


if __name__ == "__main__":
    main()
