"""Seeds, domains, further tests, and running for one table alone."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest
import torch
from mlflow import MlflowClient
from PIL import Image, ImageEnhance
from samples import portrait, run_study, save_image, texture

from ringpass import RingpassError
from ringpass.common.settings import Part
from ringpass.evaluation.changes import CHANGES
from ringpass.pipeline.new_study import create_study
from ringpass.pipeline.plan import check_parts, write_plan
from ringpass.pipeline.study import Study

PARAMS = """\
version: 1
datasets:
  home: {path: ../home}
  away: {path: ../away, optional: true, layout: auto}
images:
  home: {dataset: home, size: 32}
  away: {dataset: away, size: 32}
train: {backbone: test_resnet, pretrained: false, epochs: 1, steps_per_epoch: 2, batch_size: 4}
experiments:
  cats: {data: home, domains: cat, seed: [0, 1], learning_rate: 0.01}
  durall:
    {data: home, like: cats, seed: 0, representation: azimuthal, backbone: none, loss: logistic}
evaluation: {robustness: {}}
tests:
  abroad: {experiment: durall, data: away, splits: [train, val, test], changes: [hue]}
tables:
  seeds: {title: Seeds, rows: {Cats: {of: cats}}}
  abroad: {title: Abroad, columns: {Hue: {change: hue}}, rows: {Durall: {of: abroad}}}
"""


@pytest.fixture
def root(tmp_path):
    for n in range(32):
        folder = tmp_path / "home" / ("cat", "dog")[n // 16] / ("real", "fake")[n % 2]
        save_image(folder / f"{n}.png", texture(n, fake=n % 2))
    create_study(tmp_path / "study", "demo", None)
    (tmp_path / "study/params.yaml").write_text(PARAMS)
    return tmp_path / "study"


def result(root, path):
    return json.loads((root / "results" / path).read_text())


def cell(root, table):
    return result(root, "report/metrics.json")["tables"][table][0]


def test_seeds_are_trained_once_each_on_their_domain_and_shown_as_mean_and_spread(root, capsys):
    only = {"report": {"only": "seeds"}}
    run_study(root, only)
    splits = pd.read_parquet(root / "results/models/cats/splits.parquet")
    domains = splits["path"].str[:3].groupby(splits["split"]).agg(set).to_dict()
    assert domains == {"train": {"cat"}, "val": {"cat"}, "unused": {"dog"}, "test": {"cat", "dog"}}

    capsys.readouterr()
    run_study(root, only | {"experiments": {"cats": {"seed": [2, 1, 0]}}})
    assert capsys.readouterr().err.count("is trained already") == 2
    for folder, seed in (("", 2), ("seed-0", 0), ("seed-1", 1)):
        assert result(root, f"models/cats/{folder}/card.json")["training"]["seed"] == seed
    metrics = result(root, "evaluations/cats/metrics.json")
    aucs = [seed["test"]["image"]["all"]["auc"] for seed in metrics["seeds"].values()]
    expected = pytest.approx((np.mean(aucs), np.std(aucs, ddof=1)))
    assert len(set(aucs)) > 1
    assert tuple(m["test"]["image"]["all"]["auc"] for m in (metrics, metrics["spread"])) == expected
    assert tuple(map(cell(root, "seeds")["ours"].get, ("value", "spread"))) == expected
    runs = MlflowClient(f"sqlite:///{root / 'mlflow.db'}").search_runs(["1"])
    logged = {run.data.params["seed"]: run.data.metrics["test_image_auc"] for run in runs}
    assert logged == dict(zip(metrics["seeds"], aucs, strict=True))


def test_a_table_waits_for_its_data_and_no_test_scores_what_the_model_saw(root):
    only = {"report": {"only": "abroad"}}
    assert run_study(root, only) == ["report"]
    assert "datasets.away.path: ../away is not a folder" in cell(root, "abroad")["missing"]

    (root.parent / "away/real").mkdir(parents=True)
    assert run_study(root, only) == ["report"]

    shutil.copytree(root.parent / "home/cat", root.parent / "away", dirs_exist_ok=True)
    save_image(root.parent / "away/real/new.png", texture(99))
    assert [name for name in run_study(root, only) if "train" in name] == ["train@durall"]
    splits = pd.read_parquet(root / "results/models/durall/splits.parquet")
    saw = set(splits["path"][splits["split"].isin(["train", "val"])].str.removeprefix("cat/"))
    scores = pd.read_parquet(root / "results/evaluations/abroad/scores.parquet")
    assert {
        file["path"] for file in result(root, "evaluations/abroad/metrics.json")["skipped"]
    } == saw
    assert saw.isdisjoint(scores["path"])
    plain, changed = (scores["p_fake"][scores["change"] == name] for name in ("original", "hue"))
    assert len(plain) == len(changed) == 17 - len(saw)
    assert not np.allclose(plain, changed, atol=1e-6, rtol=0)


def test_a_table_that_is_not_asked_for_keeps_its_figures_only_while_they_hold(root):
    run_study(root, {"report": {"only": "seeds"}})
    write_plan(Study(root, {"report": {"only": "seeds"}}))
    digest = (root / "results/plan/train@cats").read_text()
    none = {"report": {"only": []}}
    run_study(root, none)
    write_plan(Study(root, none))
    assert cell(root, "seeds")["ours"]
    assert (root / "results/plan/train@cats").read_text() == digest

    save_image(root.parent / "home/cat/real/new.png", texture(99))
    assert run_study(root, none) == ["report"]
    assert cell(root, "seeds")["ours"] is None


def give_splits(home):
    """Cats in both splits, and dogs to test on."""
    for path in sorted(home.rglob("*.png")):
        split = "train" if int(path.stem) < 12 else "test"
        (home / split / path.parent.relative_to(home)).mkdir(parents=True, exist_ok=True)
        path.rename(home / split / path.relative_to(home))


@pytest.mark.parametrize(
    ("domains", "message"),
    [("cats", "no 'cats'; did you mean cat"), (["cat", "dog"], "no training crops of 'dog'")],
)
def test_a_domain_that_cannot_be_trained_on_is_named(root, domains, message):
    give_splits(root.parent / "home")
    with pytest.raises(RingpassError, match=message):
        run_study(root, {"experiments": {"cats": {"domains": domains}}})


def test_a_copy_among_the_test_files_retrains_nothing_and_is_also_left_out(root, capsys):
    home, only = root.parent / "home", {"report": {"only": "seeds"}}
    give_splits(home)
    run_study(root, only)
    before = result(root, "evaluations/cats/metrics.json")["test"]["image"]["all"]
    shutil.copy(home / "train/cat/real/0.png", home / "test/cat/real/copy.png")
    capsys.readouterr()
    run_study(root, only)
    assert capsys.readouterr().err.count("is trained already") == 2
    after = result(root, "evaluations/cats/metrics.json")["test"]["image"]
    assert (after["all"]["reals"], after["subsets"]["unseen"]) == (before["reals"] + 1, before)


def test_a_model_can_be_tested_on_the_training_files_of_other_domains(root):
    tests = {"abroad": {"data": "home", "splits": "train"}}
    run_study(root, {"tests": tests, "report": {"only": "abroad"}})
    scores = pd.read_parquet(root / "results/evaluations/abroad/scores.parquet")
    assert set(scores["domain"]) == {"dog"}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("like: cats", "like: durall", "durall.like: 'durall' is not an experiment above"),
        ("seed: [0, 1]", "seed: [1, 1]", "each seed once"),
        ("representation: azimuthal", "compression_map: {}", "durall.loss: logistic"),
        ("away, size: 32", "away, size: 64", "abroad.data: its crops must have"),
        ("seed: 0,", "folds: 2,", "abroad.data: with folds"),
        ("[hue]", "[hue, {name: gamma, factor: 0}]", "abroad.changes.factor"),
        ("  abroad: {experiment", "  cats: {experiment", "experiments has that name"),
        ("change: hue", "change: hues", "Hue.change: .* did you mean hue"),
        ("robustness: {}", "robustness: {jpg: 50}", "robustness.jpg: .* did you mean jpeg"),
        ("robustness: {}", "robustness: {jpeg: 0.5}", "robustness.jpeg.quality: "),
        ("of: cats", "of: cat", "Cats.of: .* did you mean cats"),
        ("of: cats", "published: [1, 2]", "an entry for each of 1 columns"),
        ("of: cats", "published: [1]", "seeds.source: is missing"),
        ("tables:", "report: {only: seed}\ntables:", "report.only: .* did you mean seeds"),
        (
            "tables:",
            "figures: {f: {title: F, plots: gains, panels: {A: cats}}}\ntables:",
            "not an experiment with a compression_map",
        ),
    ],
)
def test_a_mistake_is_found_before_any_job(root, old, new, message):
    (root / "params.yaml").write_text(PARAMS.replace(old, new))
    with pytest.raises(RingpassError, match=message):
        check_parts(Study(root))


@pytest.mark.parametrize(
    ("name", "reference"),
    [
        ("brightness", lambda image: ImageEnhance.Brightness(image).enhance(1.3)),
        ("saturation", lambda image: ImageEnhance.Color(image).enhance(1.3)),
        ("contrast", lambda image: ImageEnhance.Contrast(image).enhance(1.3)),
        ("gamma", lambda image: 255 * (np.asarray(image) / 255) ** 1.3),
    ],
)
def test_the_colour_changes_are_the_papers(name, reference):
    changed = CHANGES.build(Part(name=name))(torch.tensor(portrait())[None])[0]
    expected = np.asarray(reference(Image.fromarray(portrait())), float)
    np.testing.assert_allclose(changed.float(), expected, atol=2)
