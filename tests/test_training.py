import numpy as np
import pandas as pd
import pytest
import torch
from samples import portrait

import ringpass
from ringpass.common.settings import pick
from ringpass.media.augment import augment
from ringpass.media.settings import AugmentSettings
from ringpass.models.settings import Calibration, DetectorSettings
from ringpass.scoring.calibration import calibrated
from ringpass.scoring.metrics import fit_threshold
from ringpass.scoring.scores import score_rows
from ringpass.training import loop
from ringpass.training.batches import BalancedBatches
from ringpass.training.settings import TrainSettings
from ringpass.training.step import learning_rate_at
from ringpass.training.validation import is_worth_keeping, validate

BIHPF = DetectorSettings(
    backbone="test_resnet", representation={"name": "bihpf", "sigma": 0.08, "cutoff": 5}
)
RING = DetectorSettings(backbone="test_resnet", representation=["rgb", "haar"], loss="ring")
CENTER_AND_MAP = DetectorSettings(backbone="test_resnet", loss="center", compression_map={})
FRANK = DetectorSettings(backbone="test_resnet", representation="dct", loss="triplet")
DURALL = DetectorSettings(backbone="none", representation="azimuthal", loss="svm")
SMALL = {
    "pretrained": False,
    "epochs": 3,
    "steps_per_epoch": 4,
    "batch_size": 8,
    "learning_rate": 0.01,
}
needs_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")


def fit(cache, checkpoint, architecture=RING, **settings):
    rows = cache.rows_by_split(cache.files)
    settings = TrainSettings(**SMALL | {"device": "cpu"} | settings)
    return loop.train(cache, rows["train"], rows["val"], architecture, settings, checkpoint)


def same_weights(a, b):
    a, b = a.detector.weights(), b.detector.weights()
    return all(torch.equal(a[name], b[name]) for name in a)


def scores_of(trained, cache, split):
    scores = score_rows(trained.detector, cache, cache.rows_by_split(cache.files)[split])
    return calibrated(scores, pick(Calibration, trained.kept))


def separates_test_split(trained, cache):
    scores = scores_of(trained, cache, "test")
    return ((scores["p_fake"] >= trained.kept["threshold"]) == scores["label"]).all()


@pytest.mark.parametrize("architecture", [BIHPF, RING])
@pytest.mark.parametrize(
    ("device", "precision"),
    [
        ("cpu", "float32"),
        *(pytest.param("cuda", p, marks=needs_cuda) for p in ("float32", "bfloat16", "float16")),
    ],
)
def test_both_detectors_learn(textures, tmp_path, architecture, device, precision):
    trained = fit(
        textures,
        tmp_path / "a",
        architecture,
        steps_per_epoch=20,
        device=device,
        precision=precision,
    )
    assert separates_test_split(trained, textures)


@needs_cuda
@pytest.mark.parametrize("architecture", [BIHPF, RING, CENTER_AND_MAP, FRANK, DURALL])
def test_a_gpu_trains_and_scores_as_the_cpu_does(textures, tmp_path, architecture):
    short = {"epochs": 1, "steps_per_epoch": 3, "optimizer": "sgd", "precision": "float32"}
    cpu, gpu = (
        fit(textures, tmp_path / d, architecture, device=d, **short) for d in ("cpu", "cuda")
    )
    assert gpu.history[0]["train_loss"] == pytest.approx(cpu.history[0]["train_loss"], rel=0.01)
    on_gpu = score_rows(gpu.detector, textures, textures.rows)["logit"]
    on_cpu = score_rows(gpu.detector.place(torch.device("cpu")), textures, textures.rows)["logit"]
    np.testing.assert_allclose(on_gpu, on_cpu, atol=4e-4)


@needs_cuda
@pytest.mark.parametrize("architecture", [RING, CENTER_AND_MAP, FRANK])
def test_the_compiled_step_follows_the_plain_one(textures, tmp_path, architecture):
    settings = {
        "device": "cuda",
        "architecture": architecture,
        "optimizer": "sgd",
        "precision": "float32",
    }
    plain, compiled = (
        fit(textures, tmp_path / c, compile=c, **settings) for c in ("never", "always")
    )
    losses = [[row["train_loss"] for row in run.history] for run in (plain, compiled)]
    np.testing.assert_allclose(*losses, rtol=0.02)


def test_the_rate_warms_up_then_falls_to_nothing():
    settings = TrainSettings(learning_rate=1, warmup_share=0.1)
    rates = [learning_rate_at(step, 100, settings) for step in (0, 9, 55, 99)]
    assert rates == pytest.approx([0.1, 1, 0.5, 0], abs=1e-3)


def test_the_step_schedule_is_the_ring_loss_papers():
    settings = TrainSettings(learning_rate=1, warmup_share=0, schedule="step")
    assert [learning_rate_at(step, 60_000, settings) for step in (0, 39_999, 40_000)] == [1, 1, 0.5]


def test_the_seed_decides_the_weights(textures, tmp_path):
    first, again, other = (
        fit(textures, tmp_path / n, seed=s) for n, s in zip("abc", (1, 1, 2), strict=True)
    )
    assert same_weights(first, again)
    assert not same_weights(first, other)


@pytest.mark.parametrize(
    ("optimizer", "architecture"), [("adamw", RING), ("sgd", RING), ("adamw", CENTER_AND_MAP)]
)
@pytest.mark.parametrize("stop_at", [4, 6])  # at the end of an epoch, and within one
@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=needs_cuda)])
def test_a_resumed_run_ends_as_an_unbroken_one(
    textures, tmp_path, monkeypatch, optimizer, architecture, stop_at, device
):
    settings = {"optimizer": optimizer, "augment": {"flip": 0.5, "jpeg": 0.5}, "device": device}
    settings["architecture"] = architecture
    monkeypatch.setattr(torch.backends.cudnn, "deterministic", True)
    unbroken, steps_taken = fit(textures, tmp_path / "a", **settings), []

    def rate_or_stop(number, *rest):
        steps_taken.append(number)
        if len(steps_taken) == stop_at + 1:
            raise KeyboardInterrupt
        return learning_rate_at(number, *rest)

    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", 0)
    monkeypatch.setattr("ringpass.training.step.learning_rate_at", rate_or_stop)
    with pytest.raises(KeyboardInterrupt):
        fit(textures, tmp_path / "b", **settings)
    resumed = fit(textures, tmp_path / "b", **settings)
    assert steps_taken == [*range(stop_at + 1), *range(stop_at, 12)]
    assert resumed.history == unbroken.history
    assert same_weights(resumed, unbroken)


def test_the_weights_and_threshold_are_those_of_the_best_validation_epoch(
    textures, tmp_path, monkeypatch
):
    aucs = iter([0.6, 0.9, 0.4])
    monkeypatch.setattr(loop, "validate", lambda *a: validate(*a) | {"val_auc": next(aucs)})
    trained = fit(textures, tmp_path / "a")
    scores = scores_of(trained, textures, "val")
    assert trained.epoch == 2
    assert trained.kept["threshold"] == fit_threshold(scores["label"], scores["p_fake"])
    assert trained.kept["slope"] != trained.history[-1]["slope"]


@pytest.mark.parametrize(("files", "kept"), [(4, True), (400, False)])
def test_an_earlier_epoch_must_win_by_more_than_chance(files, kept):
    assert is_worth_keeping([0.95, 0.9], files) == kept


def test_a_diverging_run_stops_with_the_remedy(textures, tmp_path):
    with pytest.raises(ringpass.RingpassError, match="lower learning_rate"):
        fit(textures, tmp_path / "a", learning_rate=1e30, optimizer="sgd", clip_norm=None)


def test_batches_are_balanced_and_use_up_each_class_before_repeating_it():
    rows = pd.DataFrame({"label": [0] * 3 + [1] * 12, "shard": "a", "offset": 0, "path": "a.mp4"})
    batches = BalancedBatches(None, rows, TrainSettings(batch_size=4))
    drawn = np.array([batches.positions(step) for step in range(6)])
    assert np.bincount(drawn[:, :2].ravel()).tolist() == [4, 4, 4]
    assert sorted(drawn[:, 2:].ravel()) == list(range(3, 15))


@pytest.mark.parametrize("kind", sorted(AugmentSettings.model_fields.keys() - {"max_blur_sigma"}))
def test_each_augmentation_changes_the_pixels_but_not_their_form(kind):
    changed = augment(portrait(), AugmentSettings(**{kind: 1}), np.random.default_rng(0))
    assert (changed.shape, changed.dtype) == (portrait().shape, np.uint8)
    assert (changed != portrait()).any()
