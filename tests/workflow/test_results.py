"""What a finished study holds."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score
from tiny_study import Output, TinyStudy

import ringpass
from ringpass.pipeline.study import Study


def test_snakemake_builds_every_stage_once(finished):
    log = (finished.root.parent / "snakemake.log").read_text()
    assert Output(log).built == set(Study(finished.root).graph)
    assert len(finished.results()) == 5


def test_the_workflow_passes_snakemakes_lint(study):
    assert "good condition" in study.call("snakemake", "--lint").text


def test_the_figures_come_from_the_scores_and_dvc_shows_them(study):
    scores = pd.read_parquet(study.root / "results/evaluations/crl/scores.parquet")
    videos = scores[scores["change"] == "original"].groupby("path")[["label", "p_fake"]].mean()
    auc = roc_auc_score(videos["label"], videos["p_fake"])
    assert len(videos) == 10  # each clip with a face, in one of the two folds
    test = study.json("report/metrics.json")["experiments"]["crl"]["test"]
    assert test["video"]["all"]["auc"] == pytest.approx(auc)
    shown = json.loads(study.call("dvc", "metrics", "show", "--json").text)
    assert shown[""]["data"]["results/report/summary.json"]["data"]["crl"]["auc"] == pytest.approx(
        auc
    )


@pytest.mark.parametrize(("experiment", "data"), [("bihpf", "photos"), ("crl", "clips")])
def test_predict_agrees_with_the_evaluation(finished, experiment, data):
    scores = pd.read_parquet(finished.root / f"results/evaluations/{experiment}/scores.parquet")
    on_disk = scores[(scores["fold"] == 1) & ~scores["path"].str.contains("#")]
    on_disk = on_disk[on_disk["change"] == "original"]
    expected = on_disk.groupby("path")["p_fake"].mean()
    model = ringpass.load(finished.root / "results/models" / experiment, "cpu")
    found = model.predict([finished.root.parent / data / path for path in expected.index])
    np.testing.assert_allclose(found["p_fake"], expected, atol=1e-6)


def test_a_faceless_clip_gets_no_score_and_is_in_the_report_as_text(finished):
    model = ringpass.load(finished.root / "results/models/crl")
    row = model.predict(finished.root.parent / "clips/fake/<i>wall.mp4").iloc[0]
    assert (row["status"], np.isnan(row["p_fake"])) == ("no_face", True)
    page = (finished.root / "results/report/index.html").read_text()
    for text in (
        "1 fake (no_face)",
        "fake/&lt;i&gt;wall.mp4",
        "&lt;b&gt;Tiny",
        "shuffle (held out",
    ):
        assert text in page


def test_mlflow_has_one_run_per_model_with_all_that_made_it(finished):
    assert [run.data.params["fold"] for run in finished.runs("crl")] == ["1", "2"]
    (run,) = finished.runs("bihpf")
    assert run.info.status == "FINISHED"
    resolved = {"learning_rate": "0.001", "optimizer": "adamw", "representation.scale": "linear"}
    assert resolved.items() <= run.data.params.items()
    first_commit = finished.call("git", "rev-parse", "HEAD~").text.strip()
    assert run.data.tags["mlflow.source.git.commit"] == first_commit
    assert (
        run.data.tags["ringpass.data_hash"]
        == finished.json("models/bihpf/card.json")["provenance"]["data_hash"]
    )
    test = finished.json("evaluations/bihpf/metrics.json")["test"]["image"]
    assert run.data.metrics["test_image_auc/shuffle"] == test["domains"]["shuffle"]["auc"]
    client = finished.mlflow()
    assert [point.step for point in client.get_metric_history(run.info.run_id, "val_auc")] == [2, 4]
    artifacts = {artifact.path for artifact in client.list_artifacts(run.info.run_id)}
    assert {f"{plot}.png" for plot in ("roc", "pr", "calibration", "robustness")} <= artifacts


def test_the_plots_reach_dvc(study):
    shown = json.loads(study.call("dvc", "plots", "show", "--json").text)["data"]
    assert {f"results/report/plots/crl/{plot}.png" for plot in ("roc", "ring")} <= set(shown)


def test_a_store_that_fails_costs_no_result_and_is_caught_up_later(study):
    (study.root / "mlflow.db").write_text("damaged")
    assert (
        "MLflow cannot be written to"
        in study.call("ringpass", "stage", "train@bihpf", "--force").text
    )
    (study.root / "mlflow.db").unlink()
    study.run("snakemake")
    for _ in range(2):
        study.call("ringpass", "track")
    assert [len(study.runs(name)) for name in ("bihpf", "crl")] == [1, 2]
    assert "test_image_auc" in study.runs("bihpf")[0].data.metrics


def test_the_tracking_uri_names_another_store(study, tmp_path):
    elsewhere = TinyStudy(tmp_path / "study")
    elsewhere.root.mkdir()
    study.environment["MLFLOW_TRACKING_URI"] = f"sqlite:///{elsewhere.root / 'mlflow.db'}"
    study.call("ringpass", "track")
    assert len(elsewhere.runs("crl")) == 2
