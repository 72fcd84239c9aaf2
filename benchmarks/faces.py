"""From clips to stored face crops: ringpass, the usual method, and decoding alone.

python benchmarks/faces.py $DATA/talking $DATA/uadfv --recall
"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
from harness import race, show
from plain_faces import plain_faces, reference_faces
from torchvision.ops import box_iou

from ringpass.common.parallel import available_cores, ordered_map
from ringpass.common.process import keep_freed_memory
from ringpass.faces.cropping import BOX
from ringpass.faces.settings import FaceSettings
from ringpass.media.frames import read_frames
from ringpass.media.kinds import expand, is_video
from ringpass.pipeline.extract import extract_faces


def recall(rows, paths, frames):
    """Of the faces that full-size MTCNN finds, at an IoU of 0.5."""
    hits = []
    for path in paths:
        own = rows[rows["path"] == str(path.absolute())]
        for frame, box in reference_faces(path, frames):
            found = torch.tensor(own[own["frame"] == frame][list(BOX)].to_numpy(float))
            hits.append(bool((box_iou(found, torch.tensor(box.astype(float))[None]) >= 0.5).any()))
    return f"recall {sum(hits) / max(1, len(hits)):.2%}: {sum(hits)} of {len(hits)} faces"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+", type=Path)
    parser.add_argument("--frames", type=int, default=32)
    parser.add_argument("--rounds", type=int, default=2)
    parser.add_argument("--recall", action="store_true", help="takes a few times the baseline")
    options = parser.parse_args()
    paths, cores = list(filter(is_video, expand(options.paths))), available_cores()
    settings, caches = FaceSettings(frames=options.frames, keep="all"), []
    torch.set_num_threads(1)
    keep_freed_memory()

    def decode(path):
        return sum(1 for _ in read_frames(path, options.frames)[0])

    with TemporaryDirectory() as scratch:
        out = Path(scratch)
        contenders = {
            "plain": lambda n: plain_faces(paths, out / f"plain{n}", options.frames, cores),
            "ringpass": lambda n: caches.append(extract_faces(paths, settings, out / f"ours{n}")),
            "its decoding alone": lambda _: list(ordered_map(decode, paths, cores)),
        }
        seconds = race(contenders, options.rounds)
        show(f"Faces of {len(paths)} clips, {cores} cores", seconds, len(paths), "clips")
        if options.recall:
            print(recall(caches[0].rows, paths, options.frames))


if __name__ == "__main__":
    main()
