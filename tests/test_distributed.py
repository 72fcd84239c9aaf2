"""Several processes on one model, and several stages on a machine's GPUs."""

import os
import subprocess
import sys

import pytest
import torch
from test_training import RING, SMALL, fit, needs_cuda

from ringpass import RingpassError
from ringpass.models.settings import DetectorSettings
from ringpass.pipeline.gpus import claim_gpus, gpus_wanted, visible_gpus
from ringpass.pipeline.new_study import create_study
from ringpass.pipeline.study import Study
from ringpass.training.distributed import train_together
from ringpass.training.settings import TrainSettings

SHORT = {"epochs": 2, "steps_per_epoch": 2, "optimizer": "sgd", "precision": "float32"}
two_gpus = pytest.mark.skipif(torch.cuda.device_count() < 2, reason="needs two GPUs")


def fit_together(cache, checkpoint, architecture, **settings):
    rows = cache.rows_by_split(cache.files)
    settings = TrainSettings(**SMALL | {"processes": 2} | settings)
    return train_together(cache, rows["train"], rows["val"], architecture, settings, checkpoint)


@pytest.mark.parametrize(
    ("architecture", "device"),
    [
        (RING, "cpu"),
        pytest.param(RING, "cuda", marks=[needs_cuda, two_gpus]),
        *(
            pytest.param(DetectorSettings(backbone=net, loss=loss), "cpu", marks=pytest.mark.slow)
            for net, loss in (("test_efficientnet", "center"), ("test_vit", "triplet"))
        ),
    ],
)
def test_two_processes_train_as_one_does_on_the_same_batches(
    textures, tmp_path, architecture, device
):
    settings = SHORT | {"device": device, "augment": {"color": 1}}
    alone = fit(textures, tmp_path / "alone", architecture, **settings)
    shared = fit_together(textures, tmp_path / "shared", architecture, **settings)
    for ours, theirs in zip(shared.history, alone.history, strict=True):
        for name in {"train_loss", "radius", "val_log_loss"} & theirs.keys():
            assert ours[name] == pytest.approx(theirs[name], rel=1e-4 if device == "cpu" else 0.01)
    if architecture is RING:  # by how far r1 has moved from its start
        moved = [run.history[-1]["radius"] - 2 for run in (shared, alone)]
        assert moved[0] == pytest.approx(moved[1], rel=0.01) != 0
    ours, theirs = shared.detector.weights(), alone.detector.weights()
    torch.testing.assert_close(ours, theirs, atol=1e-4 if device == "cpu" else 0.01, rtol=1e-3)


@pytest.mark.slow
def test_an_error_in_the_processes_is_the_stages_error(textures, tmp_path):
    wild = SHORT | {"device": "cpu", "learning_rate": 1e30, "clip_norm": None}
    with pytest.raises(RingpassError, match="lower learning_rate"):
        fit_together(textures, tmp_path / "a", RING, **wild)


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """An nvidia-smi that lists three GPUs, of which someone else uses the first."""
    uuids = [f"GPU-{os.getpid()}-{letter}" for letter in "abc"]
    lines = [f"echo {n}, {uuid}, {0 if n else 9000}" for n, uuid in enumerate(uuids)]
    (tmp_path / "nvidia-smi").write_text("\n".join(["#!/bin/sh", *lines]))
    (tmp_path / "nvidia-smi").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    return uuids


def claimant(wanted, **environment):
    script = (
        "import os; from ringpass.pipeline.gpus import claim_gpus\n"
        f"with claim_gpus({wanted}): print(os.environ['CUDA_VISIBLE_DEVICES'], flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    command = [sys.executable, "-c", script]
    return subprocess.Popen(command, env=os.environ | environment, text=True, **pipes)


def test_no_two_stages_get_one_gpu_and_a_killed_one_gives_its_back(machine):
    with claimant(2) as first:
        assert first.stdout.readline().strip() == ",".join(machine[1:])
        with claimant(1, CUDA_VISIBLE_DEVICES="1") as second:  # the same GPU by another name
            assert "waiting for 1 of 1 GPUs" in second.stdout.readline()
            with claim_gpus(1):
                assert os.environ["CUDA_VISIBLE_DEVICES"] == machine[0]
            first.kill()
            assert second.stdout.readline().strip() == "1"


def test_a_stage_sees_only_the_gpus_that_it_was_given(machine, monkeypatch):
    with claim_gpus(0):
        assert os.environ["CUDA_VISIBLE_DEVICES"] == ""
    with pytest.raises(RingpassError, match="4 need a GPU each, and there are 3"), claim_gpus(4):
        pass
    for hidden in ("", "-1"):
        monkeypatch.setenv("CUDA_VISIBLE_DEVICES", hidden)
        assert visible_gpus() == {}


def test_only_stages_that_run_a_network_ask_for_gpus(tmp_path, monkeypatch):
    create_study(tmp_path, "images", None)

    def wanted(**train):
        study = Study(tmp_path, {"train": train})
        counts = {name: gpus_wanted(study.params, stage) for name, stage in study.graph.items()}
        return {name: count for name, count in counts.items() if count}

    singles = ["spectra@features", "train@robust", "evaluate@robust", "evaluate@bihpf"]
    assert wanted(processes=4) == dict.fromkeys(singles, 1) | {"train@bihpf": 4}
    assert wanted(processes=4, loss="svm")["train@bihpf"] == 1
    assert wanted(device="cpu") == {}
    monkeypatch.setenv("SLURM_JOB_ID", "1")
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    assert "spectra@features" not in wanted()
    with pytest.raises(RingpassError, match=r"train\.processes: .* a multiple of 6"):
        wanted(processes=3)
