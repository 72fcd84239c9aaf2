import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import average_precision_score, roc_auc_score

from ringpass.datasets.tables import write_table
from ringpass.evaluation.bootstrap import interval
from ringpass.evaluation.estimates import Scores, estimate
from ringpass.evaluation.results import resampled_figures
from ringpass.evaluation.settings import Scope
from ringpass.report.panels import ring_points
from ringpass.report.settings import Table
from ringpass.report.tables import Evaluation, as_sheet, fill_table


def scores(gap=1.0, domain="gan", pairs=40, frames=1, seed=0, change="original"):
    """Pairs of a real and a fake, whose frames all score alike."""
    labels = np.arange(2 * pairs) % 2
    logits = np.random.default_rng(seed).normal(gap * (labels - 0.5))
    table = pd.DataFrame({"label": labels, "p_fake": 1 / (1 + np.exp(-logits))})
    table = table.assign(
        path=[f"{domain}/{n}.mp4" for n in table.index],
        group=[f"{domain}/{n // 2}" for n in table.index],
        domain=domain,
        reals="",
        codec="h264",
        track=0,
        main=True,
        seed=seed,
        change=change,
        threshold=0.6,
    )
    return pd.concat([table] * frames, ignore_index=True)


def auc(table):
    return roc_auc_score(table["label"], table["p_fake"])


def measured(*tables, resamples=0, threshold=None, **scope):
    return estimate([Scores(pd.concat(tables))], Scope(**scope), threshold, resamples)


@pytest.mark.parametrize(("threshold", "used"), [(None, 0.6), (0.5, 0.5), (0.999, 0.999)])
def test_hard_ap_is_the_average_precision_of_the_verdicts(threshold, used):
    table = scores()
    expected = average_precision_score(table["label"], table["p_fake"] >= used)
    assert measured(table, threshold=threshold)["hard_ap"].value == pytest.approx(expected)


def test_a_folder_of_domains_is_pooled_and_a_list_is_combined():
    cat, car, other = scores(3, "gan/cat"), scores(0, "gan/car", 10), scores(-3, "gan2")
    both = ["gan/cat", "gan/car"]
    for scope, expected in [
        ({"domain": "gan"}, auc(pd.concat([cat, car]))),
        ({"domain": both}, (auc(cat) + auc(car)) / 2),
        ({"domain": both, "combine": "min"}, auc(car)),
    ]:
        assert measured(cat, car, other, **scope)["auc"].value == pytest.approx(expected)


def test_fakes_are_scored_against_the_reals_that_their_layout_names():
    ours, theirs = scores(1, "dalle"), scores(-3, "imagenet")
    ours = ours.assign(domain=np.where(ours["label"], "dalle", "laion"), reals="laion")
    found = measured(ours, theirs[theirs["label"] == 0], domain="dalle")
    assert found["auc"].value == pytest.approx(auc(ours))


def test_seeds_give_a_mean_and_a_spread():
    runs = [scores(seed=seed) for seed in range(3)]
    found, aucs = measured(*runs)["auc"], list(map(auc, runs))
    assert (found.value, found.spread) == pytest.approx((np.mean(aucs), np.std(aucs, ddof=1)))
    assert measured(runs[0])["auc"].spread is None


def test_an_interval_resamples_groups_so_more_frames_do_not_narrow_it():
    table, rng = scores(), np.random.default_rng(1)
    pairs = np.arange(80).reshape(40, 2)
    plain = [auc(table.iloc[rng.choice(pairs, 40).ravel()]) for _ in range(400)]
    found = measured(scores(frames=20), resamples=1000, level="frame")["auc"].interval
    assert found == pytest.approx(np.percentile(plain, [2.5, 97.5]), abs=0.02)


def test_two_experiments_share_their_resamples_so_a_small_steady_gain_shows():
    worse = scores(1.0)
    better = scores(1.1).sample(frac=1, random_state=0)  # the same files, in another order
    a, b = (resampled_figures(table)["auc"].to_numpy() for table in (better, worse))
    assert interval(a)[0] < b[0] < a[0] < interval(b)[1]
    assert 0 < interval(a - b)[0] < a[0] - b[0] < interval(a - b)[1]


def test_two_groups_get_no_interval():
    assert measured(scores(pairs=2), resamples=1000)["auc"].interval is None


def test_each_empty_cell_says_why_and_a_published_value_never_passes_for_ours(tmp_path):
    fakes = scores(domain="fakes")
    write_table(pd.concat([scores(), fakes[fakes["label"] == 1]]), tmp_path / "scores.parquet")
    table = Table(
        title="T",
        source="A paper",
        columns={"Seen": {"domain": "gan"}, "Absent": {"domain": "vae"}},
        rows={"A|": {"of": "a", "published": [12.34, None]}, 2: {"of": "b", "published": [1, 2]}},
    )
    evaluations = {"a": Evaluation("x", tmp_path, ""), "b": Evaluation("x", None, "it must wait")}
    text = as_sheet(table, fill_table(table, evaluations)).markdown()
    for line in (
        rf"| A\| | ours | {100 * auc(scores()):.1f} |  |",
        r"| A\| | published | 12.34 |  |",
        "| 2 | ours |  |  |",
        "| 2 | published | 1.0 | 2.0 |",
        "Ours is empty where the test files hold no vae.",
        "Ours is empty where it must wait.",
    ):
        assert line in text.splitlines()


def test_the_picture_of_the_rings_keeps_each_norm_and_sets_the_classes_apart():
    labels = np.arange(40) % 2
    embeddings = np.random.default_rng(0).normal(size=(40, 16))
    embeddings[:, 3] += 10 * labels - 5
    points = ring_points(embeddings, labels)
    np.testing.assert_allclose(np.hypot(*points.T), np.linalg.norm(embeddings, axis=1))
    assert ((points[:, 0] > 0) == labels).all()
