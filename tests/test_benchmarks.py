import subprocess
import sys
from pathlib import Path

import pytest

BENCHMARKS = Path(__file__).parents[1] / "benchmarks"


@pytest.mark.parametrize("detector", ["bihpf", "crl"])
def test_the_training_benchmark_still_runs(detector):
    tiny = ["--steps", "1", "--batch-size", "2", "--images", "12", "--backbone", "test_resnet"]
    command = [sys.executable, BENCHMARKS / "training.py", detector, *tiny]
    assert subprocess.check_output(command, text=True).count("images/s") == 3
