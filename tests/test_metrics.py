import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from ringpass.evaluation.results import measure
from ringpass.scoring.metrics import compute_metrics, fit_threshold, roc_curve


def noisy(seed):
    rng = np.random.default_rng(seed)
    labels = (rng.random(200) < 0.2).astype(int)
    return labels, ((rng.random(200) + 0.3 * labels) / 1.3).round(2)  # with ties


def scores(*rows):
    columns = ["path", "label", "group", "domain", "codec", "p_fake"]
    return pd.DataFrame(rows, columns=columns).assign(threshold=0.5, reals="", seen=False)


@pytest.mark.parametrize("seed", range(3))
def test_metrics_agree_with_scikit_learn(seed):
    labels, p_fake = noisy(seed)
    assert compute_metrics(labels, p_fake, 0.6) == pytest.approx(
        {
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


def test_one_class_gives_accuracy_alone():
    found = compute_metrics([1, 1], [0.9, 0.1], 0.5)
    assert [found[name] for name in ("accuracy", "auc", "ap", "balanced_accuracy")] == [
        0.5,
        None,
        None,
        None,
    ]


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
