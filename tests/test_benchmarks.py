"""Only that the benchmarks still run. Their figures are for people to read."""

import subprocess
import sys
from pathlib import Path

import pytest
from samples import clip_folder, texture_folder

BENCHMARKS = Path(__file__).parents[1] / "benchmarks"
TINY_TRAINING = "--steps 1 --batch-size 2 --images 12 --backbone test_resnet"


@pytest.mark.parametrize(
    ("command", "last_words"),
    [
        (f"training.py bihpf {TINY_TRAINING}", "its step alone"),
        (f"training.py crl {TINY_TRAINING}", "its step alone"),
        ("faces.py clips --rounds 1 --recall", "8 of 8 faces"),
        ("spectra.py --images 12 --rounds 1", "decoding alone"),
        ("scoring.py clips images --backbone test_resnet --rounds 1", "2 clips"),
        ("workflow.py idle --files 12 --experiments 1 --rounds 1", "ringpass --help"),
        (
            "workflow.py sweep --files 24 --experiments 1 --backbone test_resnet",
            "separate plain runs",
        ),
        ("ring_loss.py", "ring     4096"),
        ("scale.py files --shrink 10 --only 4K", "predict, 10 seconds at 4K"),
    ],
)
def test_a_benchmark_still_runs(tmp_path, command, last_words):
    clip_folder(tmp_path / "clips", 1)
    texture_folder(tmp_path / "images", 1)
    script, *words = command.split()
    command = [sys.executable, BENCHMARKS / script, *words]
    assert last_words in subprocess.check_output(command, cwd=tmp_path, text=True)
