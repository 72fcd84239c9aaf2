"""What the workflow costs beside the work.

python benchmarks/workflow.py idle     # nothing to do, with 60 experiments and 100,000 files
python benchmarks/workflow.py sweep    # the time outside the steps, over 8 learning rates
"""

import argparse
import json
import re
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import make_images, now, race

from ringpass.pipeline.job import run_stage
from ringpass.pipeline.new_study import create_study
from ringpass.pipeline.study import Study

SNAKEMAKE = ["snakemake", "--cores", "all"]


def make_study(folder, size, experiments, own=None, **train):
    create_study(folder / "study", "demo", None)
    filters = {"name": "bihpf", "sigma": 2.56 / size, "cutoff": 40 * size / 256}
    params = {
        "version": 1,
        "datasets": {"source": {"path": "../data"}},
        "images": {"pixels": {"dataset": "source", "size": size}},
        "spectra": {"filtered": {"data": "pixels", "representation": filters}},
        "evaluation": {"robustness": None},
        "train": {"pretrained": False, "epochs": 1, **train},
        "experiments": {
            f"rate{n}": {"data": "filtered", "learning_rate": (n + 1) / 10_000} | (own or {})
            for n in range(experiments)
        },
    }
    (folder / "study/params.yaml").write_text(json.dumps(params, indent=1))
    return folder / "study"


def call(command, folder):
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True)
    return done.stdout + done.stderr


def idle(folder, options):
    for split, count in (("train", options.files or 100_000), ("val", 4), ("test", 4)):
        make_images(folder / "data" / split, count, 32, seed=count + len(split))
    root = make_study(folder, 32, options.experiments or 60, backbone="none", steps_per_epoch=1)
    study = Study(root)
    for name in study.graph:
        run_stage(study, name, 1)
    assert "Nothing to be done" in call(SNAKEMAKE, root)
    (folder / "Snakefile").touch()
    contenders = {
        "an empty Snakefile": lambda _: call(SNAKEMAKE, folder),
        "snakemake": lambda _: call(SNAKEMAKE, root),
        "one stage that is up to date": lambda _: call(["ringpass", "stage", "train@rate0"], root),
        "ringpass plan": lambda _: call(["ringpass", "plan"], root),
        "ringpass --help": lambda _: call(["ringpass", "--help"], root),
    }
    if options.dvc:
        call(["dvc", "repro"], root)
        contenders["dvc repro"] = lambda _: call(["dvc", "repro"], root)
    seconds = race(contenders, options.rounds)
    for name, taken in seconds.items():
        print(f"{name:32}{taken:7.2f} s{taken / seconds['an empty Snakefile']:7.2f}x")


def sweep(folder, options):
    make_images(folder / "data", options.files or 400, 128)
    experiments = options.experiments or 8
    root = make_study(folder, 128, experiments, backbone=options.backbone, epochs=options.epochs)
    start = now()
    log = call(["dvc", "repro"] if options.dvc else SNAKEMAKE, root)
    total, steps = now() - start, sum(map(float, re.findall(r"the steps took (\S+) s", log)))
    print(f"caches built: {re.findall(r'running ((?:images|spectra)@[a-z]+)', log)}")
    print(f"{total:.0f} s, {1 - steps / total:.0%} of it outside the steps", end=": ")
    print(f"{(total - steps) / experiments:.1f} s for each experiment")
    script, start = Path(__file__).with_name("plain_run.py"), now()
    for _ in range(experiments):
        call([sys.executable, script, "data", options.backbone, str(options.epochs), "128"], folder)
    print(f"as separate plain runs: {now() - start:.0f} s")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("case", choices=["idle", "sweep"])
    parser.add_argument("--files", type=int)
    parser.add_argument("--experiments", type=int)
    parser.add_argument("--epochs", type=int, default=1)
    parser.add_argument("--backbone", default="resnet18")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--dvc", action="store_true")
    parser.add_argument("--folder", type=Path, help="to build the study in, and keep")
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        {"idle": idle, "sweep": sweep}[options.case](options.folder or Path(scratch), options)


if __name__ == "__main__":
    main()
