import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.utils import compute_sample_weight

from ringpass.evaluation.results import measure
from ringpass.models.settings import Calibration
from ringpass.scoring.calibration import calibrated, fit_calibration
from ringpass.scoring.files import file_scores
from ringpass.scoring.metrics import compute_metrics, fit_threshold, roc_curve


def noisy(seed):
    rng = np.random.default_rng(seed)
    labels = (rng.random(200) < 0.2).astype(int)
    return labels, ((rng.random(200) + 0.3 * labels) / 1.3).round(2)  # with ties


def scores(*rows):
    columns = ["path", "label", "group", "domain", "codec", "p_fake"]
    return pd.DataFrame(rows, columns=columns).assign(
        threshold=0.5, reals="", seen=False, track=0, main=True
    )


@pytest.mark.parametrize("seed", range(3))
def test_metrics_agree_with_scikit_learn(seed):
    labels, p_fake = noisy(seed)
    fpr, tpr, _ = metrics.roc_curve(labels, p_fake, drop_intermediate=False)
    balance = compute_sample_weight("balanced", labels) / len(labels)
    errors = pd.Series(balance * (p_fake - labels)).groupby((10 * p_fake).astype(int).clip(max=9))
    assert compute_metrics(labels, p_fake, 0.6) == pytest.approx(
        {
            "real_accuracy": metrics.recall_score(labels, p_fake >= 0.6, pos_label=0),
            "fake_accuracy": metrics.recall_score(labels, p_fake >= 0.6),
            "eer": np.interp(1, fpr + tpr, fpr),
            "tpr_at_1pct_fpr": tpr[fpr <= 0.01].max(),
            "tpr_at_5pct_fpr": tpr[fpr <= 0.05].max(),
            "calibration_error": errors.sum().abs().sum(),
            "auc": metrics.roc_auc_score(labels, p_fake),
            "ap": metrics.average_precision_score(labels, p_fake),
            "accuracy": metrics.accuracy_score(labels, p_fake >= 0.6),
            "balanced_accuracy": metrics.balanced_accuracy_score(labels, p_fake >= 0.6),
            "reals": 200 - labels.sum(),
            "fakes": labels.sum(),
        }
    )


def test_the_roc_curve_agrees_with_scikit_learn():
    expected = metrics.roc_curve(*noisy(0), drop_intermediate=False)[:2]
    np.testing.assert_allclose(roc_curve(*noisy(0)), expected)


def test_one_class_gives_the_figures_that_are_defined_and_says_why_the_rest_are_not():
    found = compute_metrics([1, 1], [0.9, 0.1], 0.5)
    assert {name: value for name, value in found.items() if value is not None} == {
        "accuracy": 0.5,
        "fake_accuracy": 0.5,
        "reals": 0,
        "fakes": 2,
        "undefined": "there are no reals",
    }


@pytest.mark.parametrize(("constant", "accuracy"), [(0.1, 0.95), (0.9, 0.05)])
def test_constant_scores_on_19_reals_and_a_fake_are_no_better_than_chance(constant, accuracy):
    found = compute_metrics([0] * 19 + [1], [constant] * 20, 0.5)
    assert [found[name] for name in ("balanced_accuracy", "auc", "eer")] == [0.5] * 3
    assert (found["accuracy"], found["tpr_at_5pct_fpr"]) == (accuracy, 0)


def logits(seed, files, frames=1):
    """One file in five is fake. A network that is five times too sure, and leans toward fake."""
    rng = np.random.default_rng(seed)
    labels = (np.arange(files) % 5 == 0).astype(int)
    true = rng.normal(2 * labels - 1, 2**0.5)  # the log of the ratio of the two densities
    table = pd.DataFrame({"path": range(files), "track": 0, "label": labels, "logit": 5 * true + 7})
    return pd.concat([table] * frames, ignore_index=True)


@pytest.mark.parametrize("frames", [1, 4])
def test_calibration_mends_an_overconfident_network_on_other_files(frames):
    fitted = fit_calibration(logits(0, 4000, frames))
    assert (fitted.slope, fitted.intercept) == pytest.approx((1 / 5, -7 / 5), rel=0.1)
    for calibration, least, most in ((Calibration(), 0.2, 1), (fitted, 0, 0.03)):
        files = file_scores(calibrated(logits(1, 4000, frames), calibration))
        found = compute_metrics(files["label"], files["p_fake"], 0.5)
        assert least < found["calibration_error"] < most


@pytest.mark.parametrize(("sign", "expected"), [(1, 0.73), (-1, 0.33), (0, 0.5)])
def test_four_validation_files_give_no_certainty_and_never_reverse_the_order(sign, expected):
    table = logits(0, 4).assign(label=[0, 0, 1, 1], logit=sign * np.array([-50.0, -50, 50, 50]))
    fitted = fit_calibration(table)
    assert fitted.slope > 0
    assert calibrated(table, fitted)["p_fake"][3] == pytest.approx(expected, abs=0.03)


def test_the_most_suspicious_track_decides_unless_it_is_a_glimpse():
    p_fake = [0.1] * 32 + [0.6, 0.8] * 2 + [0.99] * 2
    table = pd.DataFrame({"path": "a.mp4", "track": [0] * 32 + [1] * 4 + [2] * 2, "p_fake": p_fake})
    assert file_scores(table)[["track", "p_fake"]].to_numpy().tolist() == [[1, pytest.approx(0.7)]]


@pytest.mark.parametrize("seed", range(3))
def test_no_threshold_has_a_better_balanced_accuracy(seed):
    labels, p_fake = noisy(seed)
    best = max(metrics.balanced_accuracy_score(labels, p_fake >= t) for t in np.unique(p_fake))
    fitted = fit_threshold(labels, p_fake)
    assert metrics.balanced_accuracy_score(labels, p_fake >= fitted) == pytest.approx(best)


def test_the_threshold_lies_in_the_middle_of_a_gap():
    assert fit_threshold([0, 0, 1, 1], [0.1, 0.7, 0.9, 0.95]) == pytest.approx(0.8)


def test_a_video_is_scored_by_the_mean_of_its_frames():
    real = [("r.mp4", 0, "g", "d", "h264", p) for p in (0.1, 0.1, 0.9)]
    fake = [("f.mp4", 1, "g", "d", "h264", p) for p in (0.4, 0.8)]
    found = measure(scores(*real, *fake))
    assert {level: found[level]["all"]["accuracy"] for level in found} == {"video": 1, "frame": 0.6}


def test_a_domain_uses_its_own_reals_or_else_the_shared_ones():
    found = measure(
        scores(
            ("1.png", 0, "1", "gan", "png", 0.9),
            ("2.png", 1, "2", "gan", "png", 0.8),
            ("3.png", 0, "3", "photos", "png", 0.1),
            ("4.png", 1, "4", "diffusion", "png", 0.2),
        )
    )
    assert {name: m["auc"] for name, m in found["image"]["domains"].items()} == {
        "diffusion": 1,
        "gan": 0,
    }


def test_pairs_that_share_a_codec_are_also_reported_alone():
    found = measure(
        scores(
            ("1.mp4", 0, "1", "d", "h264", 0.1),
            ("1_fake.mp4", 1, "1", "d", "mpeg4", 0.9),
            ("2.mp4", 0, "2", "d", "mpeg4", 0.7),
            ("2_fake.mp4", 1, "2", "d", "mpeg4", 0.6),
        )
    )["video"]
    assert (found["all"]["auc"], found["subsets"]["codec_matched"]["auc"]) == (0.75, 0)
