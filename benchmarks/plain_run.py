"""The baseline for a sweep: one script that trains from the files, then scores the rest of them.

python benchmarks/plain_run.py FOLDER BACKBONE EPOCHS SIZE
"""

import math
import sys
from pathlib import Path

import torch
from plain_training import Files, OneBranch, plain_steps
from sklearn.metrics import roc_auc_score
from torch.utils.data import DataLoader


def main(folder, backbone, epochs, size):
    paths = sorted(Path(folder).rglob("*.png"), key=lambda path: int(path.stem))
    files, cut = [(path, int(path.parent.name == "fake")) for path in paths], 7 * len(paths) // 10
    train, rest = (Files(part, "bihpf", int(size)) for part in (files[:cut], files[cut:]))
    model, device = OneBranch(backbone), torch.accelerator.current_accelerator(True) or "cpu"
    for _ in plain_steps(model, train, 16, int(epochs) * math.ceil(cut / 16), torch.device(device)):
        pass
    with torch.inference_mode():
        logits = torch.cat([model.network.eval()(x.to(device)) for [x], _ in DataLoader(rest, 32)])
    print(roc_auc_score([label for _, label in files[cut:]], logits.diff()[:, 0].cpu()))


if __name__ == "__main__":
    main(*sys.argv[1:])
