"""The detectors and losses that the papers compare themselves with."""

import itertools

import numpy as np
import pytest
import scipy.fft
import torch
from samples import crop_cache, portrait, save_image, texture
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC
from test_training import fit, separates_test_split

from ringpass import RingpassError, bihpf
from ringpass.common.settings import Part
from ringpass.models.detector import Detector
from ringpass.models.losses import LOSSES
from ringpass.models.settings import DetectorSettings
from ringpass.scoring.scores import score_rows
from ringpass.spectra.representations import REPRESENTATIONS
from ringpass.training import fitting

DURALL = {"representation": "azimuthal", "backbone": "none", "standardize": "none"}


def represent(pixels, **part):
    representation = REPRESENTATIONS.build(Part(**part), len(pixels))
    return representation.decode(representation.encode(torch.tensor(pixels)[None]))[0].numpy()


def luma(pixels):
    return pixels @ [0.299, 0.587, 0.114]


@pytest.mark.parametrize("size", [64, 299])
def test_the_dct_is_the_logarithm_of_scipys(size):
    expected = abs(scipy.fft.dctn(luma(portrait(size)), norm="ortho"))
    found = np.exp(represent(portrait(size), name="dct")[0])
    np.testing.assert_allclose(found, expected, rtol=0.01, atol=0.01)


@pytest.mark.parametrize("size", [64, 95])
@pytest.mark.parametrize("filtered", [False, True])
def test_the_azimuthal_profile_is_the_mean_of_each_ring(size, filtered):
    gray, filters = luma(portrait(size)), {}
    spectrum = np.fft.fftshift(np.fft.fft2(gray))
    if filtered:
        filters = {"pixel_filter": "spectrum", "frequency_filter": "highpass", "cutoff": 9}
        spectrum = bihpf(torch.tensor(gray), frequency_filter="none").numpy()
    decibels = 20 * np.log(abs(spectrum) + 1e-8)
    ring = np.hypot(*(np.indices(gray.shape) - (size - 1) / 2)).astype(int)
    first = decibels[ring == 1].mean()
    if filtered:
        decibels[np.hypot(*(np.indices(gray.shape) - size // 2)) <= 9] = 0
    profile = np.array([decibels[ring == r].mean() for r in range(1, ring.max())])
    found = represent(portrait(size), name="azimuthal", **filters)
    np.testing.assert_allclose(found[0, 0], profile / first, atol=2e-3)


@pytest.mark.parametrize("name", REPRESENTATIONS.factories)
@pytest.mark.parametrize("level", [0, 1, 255])
def test_a_flat_image_has_a_finite_representation(name, level):
    assert np.isfinite(represent(np.full((96, 96, 3), level, np.uint8), name=name)).all()


@pytest.mark.parametrize(
    ("part", "reference"),
    [
        ({"name": "svm", "c": 6.37, "gamma": 0.86}, SVC(C=6.37, gamma=0.86)),
        ({"name": "svm", "kernel": "poly"}, SVC(kernel="poly")),
        ({"name": "svm", "kernel": "linear"}, SVC(kernel="linear")),
        ({"name": "logistic"}, LogisticRegression(solver="liblinear")),
    ],
)
def test_a_stored_classifier_decides_as_scikit_learn_does(part, reference):
    labels = np.arange(200) % 2
    features = np.random.default_rng(0).normal(0.7 + 0.01 * labels[:, None], 0.05, (200, 30))
    fitted, restored = (LOSSES.build(Part(**part), 30) for _ in range(2))
    fitted.fit(features[:100], labels[:100])
    restored.load_state_dict(fitted.state_dict())
    logits = restored.logits(torch.tensor(features[100:])).numpy()
    expected = reference.fit(features[:100], labels[:100]).decision_function(features[100:])
    np.testing.assert_allclose(logits[:, 1] - logits[:, 0], expected, atol=1e-6)


@pytest.mark.parametrize("loss", ["svm", "logistic"])
def test_duralls_detector_finds_too_much_fine_detail(tmp_path, loss):
    for n in range(24):
        grain = np.random.default_rng(n).integers(0, 1 + 30 * (n % 2), (32, 32, 1), np.uint8)
        save_image(tmp_path / "data" / ("real", "fake")[n % 2] / f"{n}.png", texture(n) + grain)
    cache = crop_cache(tmp_path / "data", tmp_path / "cache")
    trained = fit(cache, tmp_path / "a", DetectorSettings(**DURALL, loss=loss))
    assert separates_test_split(trained, cache)


def test_a_fit_takes_no_more_crops_than_it_is_allowed(textures, tmp_path, monkeypatch):
    settings = DetectorSettings(**DURALL, loss={"name": "svm", "max_crops": 4, "c": 1e-3})
    assert len(fit(textures, tmp_path / "a", settings).detector.head.vectors) == 4
    monkeypatch.setattr(fitting, "MAX_VALUES", 10)
    with pytest.raises(RingpassError, match="too many to fit at once"):
        fit(textures, tmp_path / "a", settings)


def penalty(embeddings, labels, **part):
    head = LOSSES.build(Part(**part), embeddings.shape[1])
    softmax = torch.nn.functional.cross_entropy(head.logits(embeddings), labels)
    return head, (head(embeddings, labels) - softmax).item()


@pytest.fixture
def batch():
    torch.manual_seed(0)
    return torch.randn(7, 5), torch.tensor([0, 0, 0, 1, 1, 1, 1])


def test_the_triplet_loss_takes_the_nearest_negative_beyond_each_positive(batch):
    embeddings, labels = batch
    unit = torch.nn.functional.normalize(embeddings)
    distance, hinges = (torch.cdist(unit, unit) ** 2).tolist(), []
    for anchor, positive in itertools.permutations(range(7), 2):
        if labels[anchor] == labels[positive]:
            near = distance[anchor][positive]
            negatives = [distance[anchor][n] for n in range(7) if labels[n] != labels[anchor]]
            far = min((d for d in negatives if d > near), default=max(negatives))
            hinges.append(max(0, near - far + 1))
    assert penalty(*batch, name="triplet")[1] == pytest.approx(np.mean(hinges), abs=1e-5)


def test_the_center_loss_draws_its_centres_to_the_class_means(batch):
    embeddings, labels = batch
    head, first = penalty(*batch, name="center", weight=1)
    assert first == pytest.approx(embeddings.square().sum(1).mean().item() / 2, abs=1e-5)
    for _ in range(30):
        head(*batch)
    torch.testing.assert_close(head.centers[1], embeddings[labels == 1].mean(0))


def test_the_single_center_loss_follows_its_formula(batch):
    embeddings, labels = batch
    head, found = penalty(*batch, name="single_center", margin=1)
    real, fake = ((embeddings[labels == n] - head.center).norm(dim=1).mean() for n in (0, 1))
    assert real - fake + 5**0.5 > 0
    assert found == pytest.approx(0.5 * (2 * real - fake + 5**0.5).item(), abs=1e-5)


def test_the_euclidean_margin_vanishes_on_the_rings(batch):
    embeddings, labels = batch
    on_rings = torch.nn.functional.normalize(embeddings) * (2 + 10 * labels[:, None])
    assert penalty(on_rings, labels, name="euclidean")[1] == pytest.approx(0, abs=1e-5)
    assert penalty(on_rings, 1 - labels, name="euclidean")[1] == pytest.approx(200)


@pytest.mark.parametrize("name", ["triplet", "center", "single_center", "euclidean"])
@pytest.mark.parametrize("label", [0, 1])
def test_a_batch_of_one_class_has_finite_gradients(batch, name, label):
    embeddings = batch[0].requires_grad_()
    LOSSES.build(Part(name=name), 5)(embeddings, torch.full((7,), label)).backward()
    assert embeddings.grad.isfinite().all()


MAP = DetectorSettings(backbone="test_resnet", compression_map={"temperature": 10, "initial": 0.2})


def test_the_compression_map_finds_a_planted_frequency(tmp_path):
    rng, (y, x) = np.random.default_rng(0), np.indices((32, 32))
    for n in range(80):
        wave = 8 * np.sin(2 * np.pi * (5 * y + 11 * x) / 32 + rng.uniform(0, 7))[..., None]
        pixels = texture(n) + rng.normal(0, 4, (32, 32, 3)) + n % 2 * wave
        path = tmp_path / "data" / ("real", "fake")[n % 2] / f"{n}.png"
        save_image(path, pixels.clip(0, 255).astype(np.uint8))
    cache = crop_cache(tmp_path / "data", tmp_path / "cache")
    steps = {"epochs": 1, "steps_per_epoch": 150, "batch_size": 16, "learning_rate": 3e-3}
    gains = fit(cache, tmp_path / "a", MAP, **steps).detector.compression.centred()
    darkest = {divmod(int(i), 32) for i in gains.flatten().argsort()[:2]}
    assert darkest == {(16 + 5, 16 + 11), (16 - 5, 16 - 11)}
    assert gains.min() < 0.6
    assert gains.median() > 0.9


def test_a_new_map_changes_an_image_little_and_no_plain_score(textures):
    detector = Detector(MAP, 32, pretrained=False)
    images = torch.rand(2, 3, 32, 32)
    torch.testing.assert_close(detector.compression(images), images, atol=0.02, rtol=0)
    before = score_rows(detector, textures, textures.rows)
    detector.compression.weight.data *= -1
    assert before.equals(score_rows(detector, textures, textures.rows))
