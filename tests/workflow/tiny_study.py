"""A study with every kind of stage, small enough to run in a minute."""

import json
import os
import re
import signal
import subprocess
from dataclasses import dataclass

from mlflow import MlflowClient
from samples import clip_folder, save_image, save_video, scene, texture

from ringpass.pipeline.new_study import create_study

PARAMS = """\
version: 1
datasets:
  photos: {path: ../photos}
  clips: {path: ../clips}
images:
  pixels: {dataset: photos, size: 32}
faces:
  crops: {dataset: clips, frames: 2, size: 32}
synthesis:
  upconv: {data: pixels, method: upconv, decoders: [nearest], held_out: [shuffle], fit_steps: 2}
spectra:
  filtered: {data: upconv, representation: {name: bihpf, sigma: 0.08, cutoff: 5}}
train: {backbone: test_resnet, pretrained: false, steps_per_epoch: 2, batch_size: 4, device: cpu}
experiments:
  bihpf: {data: filtered, epochs: 2, learning_rate: 1e-3}
  crl: {data: crops, epochs: 2, representation: [rgb, haar], loss: ring, folds: 2}
evaluation: {robustness: {jpeg: 50, h264: 30}}
report: {title: "<b>Tiny</b>"}
"""
COMMANDS = {"dvc": ["dvc", "repro"], "snakemake": ["snakemake", "--cores", "all"]}


@dataclass
class Output:
    text: str

    @property
    def built(self):
        """The stages that did their work."""
        return set(re.findall(r"^running (\S+)$", self.text, re.MULTILINE))

    @property
    def started(self):
        """Those, and the stages that were started only to find themselves up to date."""
        return self.built | set(re.findall(r"^(\S+) is up to date \(", self.text, re.MULTILINE))


class TinyStudy:
    def __init__(self, root):
        self.root, self.environment = root, dict(os.environ)

    @classmethod
    def create(cls, folder):
        for n in range(6):
            save_image(folder / f"photos/real/{n}.png", texture(n))
        save_video(clip_folder(folder / "clips") / "fake/<i>wall.mp4", [scene()])
        create_study(folder / "study", "demo", None)
        (folder / "study/params.yaml").write_text(PARAMS)
        study = cls(folder / "study")
        study.commit()
        return study

    def start(self, *command):
        return subprocess.Popen(
            command,
            cwd=self.root,
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # as at a terminal
        )

    def call(self, *command, fails=False, wait=600):
        process = self.start(*command)
        text = process.communicate(timeout=wait)[0]
        assert bool(process.returncode) == fails, text
        return Output(text)

    def run(self, tool, *options, fails=False):
        return self.call(*COMMANDS[tool], *options, fails=fails)

    def commit(self):
        self.call("git", "add", "--all")
        self.call("git", "commit", "-m", "Change")

    def edit(self, old, new, file="params.yaml"):
        text = (self.root / file).read_text()
        assert text.count(old) == 1
        (self.root / file).write_text(text.replace(old, new))

    def json(self, path):
        return json.loads((self.root / "results" / path).read_text())

    def results(self):
        """The bytes that must not depend on how a run went."""
        paths = [*self.root.glob("results/models/**/model.safetensors")]
        paths += self.root.glob("results/evaluations/*/scores.parquet")
        return {str(path.relative_to(self.root)): path.read_bytes() for path in paths}

    def mlflow(self):
        store = f"sqlite:///{self.root / 'mlflow.db'}"
        return MlflowClient(self.environment.get("MLFLOW_TRACKING_URI", store))

    def runs(self, experiment):
        """Oldest first."""
        client = self.mlflow()
        store = client.get_experiment_by_name(self.root.name).experiment_id
        return client.search_runs(
            [store], f"params.experiment = '{experiment}'", order_by=["start_time"]
        )
