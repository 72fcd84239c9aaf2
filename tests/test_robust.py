"""Frozen features, fakes made from reals, fusion and ensembles."""

import json
import shutil
import sys

import numpy as np
import pandas as pd
import pytest
import torch
from samples import TINY_FEATURES, clip_folder, crop_cache, run_study, save_image, texture
from scipy.special import expit, logit

import ringpass
from ringpass.datasets.labels import is_synthetic
from ringpass.media.pixels import jpeg
from ringpass.models.classical import Experts
from ringpass.models.detector import Detector
from ringpass.models.settings import DetectorSettings
from ringpass.pipeline.job import run_stage
from ringpass.pipeline.new_study import create_study
from ringpass.pipeline.plan import check_parts
from ringpass.pipeline.stages.train import _in_domains
from ringpass.pipeline.study import Study
from ringpass.spectra.caching import pack_spectra
from ringpass.spectra.representations import Features, Peaks
from ringpass.spectra.settings import SpectraSettings
from ringpass.synthesis import fakes
from ringpass.synthesis.settings import SynthesisSettings
from ringpass.training import loop
from ringpass.training.batches import BalancedBatches
from ringpass.training.settings import TrainSettings

SHRUNK = {
    "train": {"backbone": "test_resnet", "pretrained": False, "epochs": 1, "steps_per_epoch": 1},
    "spectra": {"features": {"representation": [TINY_FEATURES, "peaks"]}},
    "evaluation": {"robustness": {}},
}
PARAMS = """\
version: 1
datasets:
  clips: {path: ../clips}
faces:
  crops: {dataset: clips, size: 32, frames: 2}
  other: {dataset: clips, size: 32, frames: 1}
synthesis:
  mixed: {data: crops, method: self_blend}
spectra:
  features: {data: mixed, representation: rgb, augment: {jpeg: 1}}
train: {backbone: none, loss: experts, folds: 2}
experiments:
  robust: {data: features}
  plain: {data: crops, representation: azimuthal, calibrate: false, augment: {jpeg: 1}}
  alone: {data: features, domains: self_blend}
ensembles:
  both: {of: [robust, plain], data: crops, combine: max}
"""


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    folder = tmp_path_factory.mktemp("robust")
    clip_folder(folder / "clips", 6)
    create_study(folder / "study", "demo", None)
    (folder / "study/params.yaml").write_text(PARAMS)
    run_study(folder / "study", {key: SHRUNK[key] for key in ("spectra", "evaluation")})
    return folder / "study"


def scores(root, name):
    table = pd.read_parquet(root / f"results/evaluations/{name}/scores.parquet")
    return table[table["change"] == "original"].set_index(["path", "frame"]).sort_index()


def test_made_fakes_and_copies_are_trained_on_but_the_test_files_and_folds_stay_the_same(root):
    for name in ("robust", "alone", "both"):
        assert scores(root, name)["fold"].equals(scores(root, "plain")["fold"])
    card = json.loads((root / "results/models/robust/card.json").read_text())
    counts = card["data"]["train"]
    assert counts["self_blend"]["fake"] == counts["default"]["fake"] > 0
    assert list(card["data"]["val"]) == ["default"]


def test_a_domain_that_is_left_out_takes_its_made_fakes_with_it():
    paths = ["cat/a.png", "cat/b.png", "dog/a.png", "cat/a.png#nearest", "dog/a.png#nearest"]
    domains = ["cat", "cat", "dog", "nearest", "nearest"]
    files = pd.DataFrame({"path": paths, "label": [0, 1, 0, 1, 1], "domain": domains, "reals": ""})
    assert list(_in_domains(files, ["cat", "nearest"])) == [1, 1, 0, 1, 0]
    assert list(_in_domains(files, ["nearest"])) == [1, 0, 1, 1, 1]


def test_other_fakes_leave_the_features_of_the_datas_own_files_as_they_are(root, tmp_path, capsys):
    copy = shutil.copytree(root.parent, tmp_path / "copy") / "study"
    study = Study(copy, {"spectra": SHRUNK["spectra"], "synthesis": {"mixed": {"seed": 1}}})
    for name in ("synthesize@mixed", "spectra@features"):
        run_stage(study, name, 1)
    assert "6 files to process, 12 reused" in capsys.readouterr().err


@pytest.mark.parametrize("name", ["robust", "both"])
def test_a_bundle_alone_gives_the_scores_of_its_evaluation(root, tmp_path, name):
    expected = scores(root, name).query("fold == 1").groupby("path")["p_fake"].mean()
    model = ringpass.load(shutil.copytree(root / "results/models" / name, tmp_path / "elsewhere"))
    found = model.predict([root.parent / "clips" / path for path in expected.index])
    np.testing.assert_allclose(found["p_fake"], expected, atol=2e-3)


def test_an_ensemble_takes_the_more_suspicious_of_its_calibrated_members(root):
    card = json.loads((root / "results/models/both/card.json").read_text())
    line, refitted = card["calibration"], card["detector"]["members"][1]["calibration"]
    first, robust, plain = (scores(root, n).query("fold == 1") for n in ("both", "robust", "plain"))
    members = logit(robust["p_fake"]), refitted["slope"] * plain["logit"] + refitted["intercept"]
    assert refitted["slope"] != 1
    np.testing.assert_allclose(first["logit"], np.maximum(*members), atol=0.01)
    np.testing.assert_allclose(
        first["p_fake"], expit(line["slope"] * first["logit"] + line["intercept"])
    )
    assert "max of (features of test_vit" in (root / "results/report/index.html").read_text()


def test_dvc_reads_an_ensembles_edges(root):
    from dvc.repo import Repo

    with Repo(str(root)) as repo:
        needs = {b.name for a, b in repo.index.graph.edges if a.name == "ensemble@both"}
    assert (
        needs
        == {"plan", *Study(root).graph["ensemble@both"].inputs}
        > {"train@robust", "train@plain"}
    )


@pytest.mark.parametrize(
    ("section", "name", "change", "message"),
    [
        ("ensembles", "both", {"of": ["robust", "both"]}, "both.of: 'both' is not an experiment"),
        ("ensembles", "both", {"data": "other"}, "robust sees other crops than other"),
        ("experiments", "plain", {"folds": 3}, "the same number of folds"),
        ("experiments", "plain", {"backbone": ["none"] * 2}, "plain.backbone: needs one value"),
    ],
)
def test_a_mistake_is_found_before_any_job(root, section, name, change, message):
    with pytest.raises(ringpass.RingpassError, match=message):
        check_parts(Study(root, {section: {name: change}}))


@pytest.mark.parametrize("profile", ["images", "videos"])
def test_a_folder_of_reals_alone_gives_a_detector(tmp_path, profile):
    if profile == "images":
        for n in range(8):
            save_image(tmp_path / f"data/{n}.png", texture(n))
        small = {"images": {"pixels": {"size": 96}}, "synthesis": {"mixed": {"fit_steps": 1}}}
    else:
        shutil.rmtree(clip_folder(tmp_path / "data", 4) / "fake")
        small = {"faces": {"large": {"size": 32, "frames": 2}}}
    create_study(tmp_path / "study", profile, tmp_path / "data", all_real=profile == "images")
    run_study(tmp_path / "study", SHRUNK | small)
    tested = scores(tmp_path / "study", "robust").reset_index()
    assert (tested["path"].map(is_synthetic) == tested["label"]).all()
    assert set(tested["label"]) == {0, 1}
    found = ringpass.load(tmp_path / "study/results/models/robust").predict(tmp_path / "data")
    assert set(found["status"]) == {"ok"}


def test_a_folder_with_no_class_in_its_name_can_be_declared_real(tmp_path, cli):
    for n in range(4):
        save_image(tmp_path / f"holiday/{n}.png", texture(n))
    words = "index", tmp_path / "holiday", "--out", tmp_path / "m.parquet"
    assert "the layout is `reals`" in cli(*words)[0]
    cli(*words, "--layout", "reals")
    assert list(pd.read_parquet(tmp_path / "m.parquet")["label"]) == [0] * 4


@pytest.fixture
def twins(textures, tmp_path, monkeypatch):
    """The textures, and a made "fake" of each real that is the real itself."""
    monkeypatch.setattr(fakes, "_blend", lambda crops, _: crops.arrays)
    return fakes.synthesize(
        tmp_path / "made", textures, SynthesisSettings(method="self_blend"), "", 1
    )


def test_a_real_and_its_made_fake_share_their_batch_and_their_augmentation(twins):
    rows = twins.rows_by_split(twins.files)["train"]
    settings = TrainSettings(batch_size=16, augment={"color": 1, "resize": 1, "jpeg": 1})
    batches = BalancedBatches(twins, rows, settings)
    (reals, made), chosen = batches(0)[0].chunk(2), rows.iloc[batches.positions(0)]
    alike = (reals == made).flatten(1).all(1).tolist()
    assert alike == list(chosen["path"][8:].map(is_synthetic))
    assert set(alike) == {True, False}
    assert (reals.numpy() != twins.read(chosen[:8])).any()


def test_cached_copies_are_changed_alike_too_and_only_trained_on(twins, tmp_path):
    settings = SpectraSettings(representation="rgb", augment={"color": 1}, copies=2)
    cache = pack_spectra(tmp_path / "spectra", twins, settings, "", 1)
    rows = cache.rows_by_split(cache.files)
    assert [set(rows[split]["copy"]) for split in rows] == [{0, 1, 2}, {0}, {0}]
    made = rows["train"]["path"][rows["train"]["domain"] == "self_blend"].iloc[0]
    fake, real = (
        cache.read(rows["train"][rows["train"]["path"] == p])
        for p in (made, made.partition("#")[0])
    )
    assert (fake == real).all()
    assert len(np.unique(real, axis=0)) == 3


def test_each_expert_is_blind_to_the_noise_that_another_kind_needs():
    rng, kinds = np.random.default_rng(0), np.array(["", "", "upconv"] * 200)
    labels = (np.arange(600) % 3 > 0).astype(int)
    features = rng.normal(size=(600, 2)) + 6 * np.eye(3)[np.arange(600) % 3, 1:]
    abroad = rng.normal([-15, 0], [5, 1], (400, 2)) + np.arange(400)[:, None] % 2 * [0, 6]

    def gap(kinds):
        (head := Experts(2, c=1)).fit(features, labels, kinds)
        real, fake = head.decide(torch.tensor(abroad)).view(-1, 2).T
        return (fake[:, None] > real).float().mean()

    assert gap(kinds) > 0.99 > 0.9 > gap(None)


def test_a_weak_branch_gets_its_own_expert_and_a_useless_one_none():
    rng, labels = np.random.default_rng(0), np.arange(400) % 2
    features = rng.normal(size=(400, 3)) + labels[:, None] * [20, 3, 0]
    (head := Experts(3, c=1)).fit(features, labels, widths=[1, 1, 1])
    assert (head.weights != 0).tolist() == [[True, False, False], [False, True, False]]
    real, fake = head.decide(torch.tensor([[0, 0, 0], [0, 6, 0]]).double())
    assert real < 0 < 1 < fake


def grainy(seed):
    noise = np.random.default_rng(seed).normal(0, 4, (128, 128, 3))
    return (texture(seed, size=128) + noise).round().astype("u1")


@pytest.mark.parametrize(("period", "column"), [(2, 0), (4, 1), (8, 2)])
def test_a_faint_pattern_raises_the_peak_of_its_own_period_alone(period, column):
    wave = 2 * np.cos(2 * np.pi * np.indices((128, 128, 1)).sum(0) / period)
    images = torch.tensor(np.stack([grainy(n) + wave for n in range(8)])).round().byte()
    found = Peaks(128).encode(images).flatten(1).float().mean(0).numpy()
    assert found[column] > 1.5
    assert abs(np.delete(found, column)).max() < 0.5


@pytest.mark.parametrize("turns", [0, 1])
def test_jpeg_leaves_no_peak_and_nor_does_a_flat_image(turns):
    images = [np.rot90(jpeg(grainy(n), 90), turns) for n in range(8)]
    assert Peaks(128).encode(torch.tensor(np.stack(images))).float().mean(0).max() < 0.6
    assert Peaks(128).example().max() < 0.1


def test_a_cache_of_two_representations_feeds_each_branch_its_own(textures, tmp_path):
    both = {"representation": ["haar", "peaks"]}
    cache = pack_spectra(tmp_path / "both", textures, SpectraSettings(**both), "", 1)
    model = Detector(DetectorSettings(**both, backbone=["test_resnet", "none"]), 32, False).eval()
    cached, fresh = (model(torch.from_numpy(c.read(c.rows))) for c in (cache, textures))
    torch.testing.assert_close(cached, fresh)


def test_tuning_the_norms_of_one_fused_branch_moves_nothing_else_in_it(textures, tmp_path):
    settings = DetectorSettings(
        representation=["rgb", "haar", TINY_FEATURES],
        backbone=["test_vit", "test_resnet", "none"],
        tune=["norms", "all", "all"],
        loss="ring",
    )
    torch.manual_seed(0)
    before, rows = Detector(settings, 32, False), textures.rows_by_split(textures.files)
    short = TrainSettings(pretrained=False, epochs=1, steps_per_epoch=2, device="cpu")
    after = loop.train(
        textures, rows["train"], rows["val"], settings, short, tmp_path / "c"
    ).detector.weights()
    moved = {
        name for name, value in before.named_parameters() if not torch.equal(value, after[name])
    }
    in_vit = {name for name in moved if name.startswith("branch0")}
    assert in_vit == {
        n for n, _ in before.named_parameters() if n.startswith("branch0") and "norm" in n
    }
    assert {name.partition(".")[0] for name in moved - in_vit} == {"branch1", "fusion", "head"}


@pytest.mark.parametrize(
    ("backbone", "width"),
    [("test_vit", 64), ("test_resnet", 96), ("vit_xsmall_patch16_clip_224", 256)],
)
def test_features_come_from_any_family_with_its_own_normalisation(backbone, width):
    crops = torch.tensor(np.stack([texture(n, size=40) for n in range(2)]))
    output, layers = (
        Features(40, backbone, 32, pooling, False) for pooling in ("output", "layers")
    )
    config = output.frozen.network.pretrained_cfg
    mean, std = (torch.tensor(config[key]) for key in ("mean", "std"))
    expected = output.frozen.network(
        ((crops[:, 4:36, 4:36] / 255 - mean) / std).permute(0, 3, 1, 2)
    )
    torch.testing.assert_close(
        output.encode(crops).flatten(1), expected.half(), atol=1e-2, rtol=1e-2
    )
    assert expected.shape[1] == width < layers.encode(crops).shape[1] / 4


@pytest.mark.network
def test_cached_features_and_the_model_both_get_the_published_weights(textures, tmp_path):
    import timm

    part = {"name": "features", "backbone": "resnet18.a1_in1k", "side": 32, "pooling": "output"}
    cache = pack_spectra(
        tmp_path / "features", textures, SpectraSettings(representation=part), "", 1
    )
    rows, settings = (
        cache.rows_by_split(cache.files),
        DetectorSettings(representation=part, backbone="none", loss="experts"),
    )
    trained = loop.train(
        cache, rows["train"], rows["val"], settings, TrainSettings(device="cpu"), tmp_path / "c"
    )
    features = trained.detector.branches[0].representation
    assert torch.equal(
        features.frozen.network.conv1.weight,
        timm.create_model("resnet18.a1_in1k", True).conv1.weight,
    )
    fresh = features.encode(torch.from_numpy(textures.read(textures.rows)))
    np.testing.assert_allclose(cache.read(cache.rows), fresh, atol=0.01)


def test_latent_fakes_are_the_round_trip_of_an_autoencoder_from_a_folder(tmp_path, monkeypatch):
    from diffusers import AutoencoderKL

    blocks = {
        f"{way}_block_types": [f"{kind}Block2D"] * 2
        for way, kind in (("down", "DownEncoder"), ("up", "UpDecoder"))
    }
    model = AutoencoderKL(**blocks, block_out_channels=[4, 4], norm_num_groups=2).eval()
    model.save_pretrained(tmp_path / "vae")
    for n in range(4):
        save_image(tmp_path / f"data/real/{n}.png", texture(n))
    reals = crop_cache(tmp_path / "data", tmp_path / "reals")

    def make(folder):
        settings = SynthesisSettings(method="latent", autoencoder=str(tmp_path / folder))
        return fakes.synthesize(tmp_path / "out", reals, settings, "", 1)

    cache = make("vae")
    padded = np.pad(texture(0), ((8, 8), (8, 8), (0, 0)), "reflect") / 127.5 - 1
    decoded = (
        model(torch.tensor(padded).float().permute(2, 0, 1)[None]).sample[0, :, 8:40, 8:40].detach()
    )
    found = cache.read(cache.rows[cache.rows["path"] == "real/0.png#latent"])[0]
    np.testing.assert_allclose(found, (127.5 * (decoded.permute(1, 2, 0) + 1)).clip(0, 255), atol=1)
    with pytest.raises(ringpass.RingpassError, match="cannot be loaded"):
        make("data")
    monkeypatch.setitem(sys.modules, "diffusers", None)
    with pytest.raises(ringpass.RingpassError, match="pip install diffusers"):
        make("vae")
