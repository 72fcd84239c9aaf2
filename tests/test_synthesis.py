import numpy as np
import pytest
from samples import crop_cache, portrait, save_image, texture

from ringpass.synthesis import fakes
from ringpass.synthesis.self_blend import self_blend
from ringpass.synthesis.settings import Decoder, SynthesisSettings
from ringpass.synthesis.upconv import fit_autoencoder


@pytest.mark.parametrize("decoder", Decoder.__args__)
def test_an_autoencoder_gives_a_near_copy_of_any_size(decoder):
    model = fit_autoencoder(decoder, np.stack([texture(n, size=64) for n in range(8)]), 60, 0)
    unseen = texture(99, size=61)[None]
    error = np.abs(model.reconstruct(unseen).astype(int) - unseen).mean()
    assert 0 < error < 0.6 * np.abs(unseen - unseen.mean()).mean()


def test_self_blending_changes_the_face_or_its_surroundings_and_leaves_the_other():
    landmarks = [0.4, 0.42, 0.6, 0.42, 0.5, 0.52, 0.42, 0.64, 0.58, 0.64]
    kept_surroundings = set()
    for seed in range(12):
        change = self_blend(portrait(), landmarks, np.random.default_rng(seed)) != portrait()
        assert change[35:60, 35:60].any()
        kept_surroundings.add(not change[:8].any())
    assert kept_surroundings == {True, False}


def test_fakes_follow_their_reals_and_nothing_is_fitted_to_held_back_ones(tmp_path, monkeypatch):
    for n in range(8):
        save_image(tmp_path / f"data/real/{n}.png", texture(n))
    source, fitted_to = crop_cache(tmp_path / "data", tmp_path / "reals"), []

    def fit(decoder, crops, *rest):
        fitted_to.append({crop.tobytes() for crop in crops})
        return fit_autoencoder(decoder, crops, *rest)

    monkeypatch.setattr(fakes, "fit_autoencoder", fit)
    settings = SynthesisSettings(
        method="upconv", decoders=["nearest"], held_out=["shuffle"], fit_steps=2
    )
    cache = fakes.synthesize(tmp_path / "out", source, settings, "recipe", 1)

    training = source.read(source.rows[source.rows["split"] == "train"])
    assert fitted_to == [{crop.tobytes() for crop in training}] * 2
    assert (cache.rows.groupby("group")["split"].nunique() == 1).all()
    assert cache.rows.groupby("domain")["split"].agg(set).to_dict() == {
        "default": {"train", "val", "test"},
        "nearest": {"train", "val", "test"},
        "shuffle": {"test"},
    }
    assert (cache.read(cache.rows[cache.rows["label"] == 0]) == source.read(source.rows)).all()
