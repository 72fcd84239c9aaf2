"""The two papers' profiles."""

import json
import re

import pytest
from official_trees import celeb_df, faceforensics, forensynths
from samples import TINY_FEATURES, run_study, texture_folder
from tiny_study import TinyStudy

from ringpass.models.detector import resolve_detector
from ringpass.pipeline.new_study import create_study
from ringpass.pipeline.study import Study

SHRUNK = {
    "backbone": "test_resnet",
    "pretrained": False,
    "epochs": 1,
    "steps_per_epoch": 1,
    "batch_size": 2,
}


@pytest.mark.parametrize(("profile", "least"), [("bihpf-paper", 45), ("crl-paper", 20)])
def test_both_tools_plan_one_stage_for_each_distinct_model_without_data(
    tmp_path, cli, profile, least
):
    cli("init", tmp_path, "--profile", profile)
    study, tools = Study(tmp_path), TinyStudy(tmp_path)
    models = {
        resolve_detector(study.params.experiment(name)).model_dump_json()
        for name in study.params.experiments
    }
    stages = {name for name in study.graph if name.startswith("train@")}
    needed = stages & study.needed
    assert len(models) == len(stages)
    assert len(needed) >= least
    assert set(re.findall(r"stage (train@\S+)", tools.run("dvc", "--dry").text)) == stages
    assert set(re.findall(r"done/(train@[\w-]+)", tools.run("snakemake", "-n").text)) == needed
    assert tools.call("ringpass", "plan").text.endswith(f"{len(needed)} of them training\n")


def test_before_any_data_the_report_has_the_published_values_alone(tmp_path):
    create_study(tmp_path, "crl-paper", None)
    run_study(tmp_path, {"report": {"only": []}})
    tables = json.loads((tmp_path / "results/report/metrics.json").read_text())["tables"]
    assert not any(cell["ours"] for cells in tables.values() for cell in cells)
    assert (
        "| Ring loss | published | 94.04 | 98.23 |"
        in (tmp_path / "results/report/table-4.md").read_text()
    )

    stopped = TinyStudy(tmp_path).call("ringpass", "stage", "download@ffpp-c23", fails=True)
    assert re.search(r"ask for FaceForensics\+\+ .* set datasets.ffpp-c23.path", stopped.text)


def assert_whole_report(root, overrides):
    overrides |= {
        "evaluation": {"robustness": {}},
        "synthesis": {"mixed": {"fit_steps": 1}},
        "experiments": {"robust": {"representation": TINY_FEATURES}},
    }
    run_study(root, overrides)
    study, report = Study(root, overrides), root / "results/report"
    assert study.needed == set(study.graph)
    page = (report / "index.html").read_text()
    for name, cells in json.loads((report / "metrics.json").read_text())["tables"].items():
        table = study.params.tables[name]
        assert [c for c in cells if bool(c["ours"]) != bool(table.rows[c["row"]].of)] == []
        assert (report / f"{name}.png").exists() == bool(table.x_label)
    assert all((report / f"{name}.png").exists() for name in study.params.figures)
    assert all(f'id="show.{name}"' in page for name in study.params.exhibits)
    assert "empty where" not in page


def test_the_bihpf_paper_runs_to_every_table_and_figure(tmp_path):
    categories = ["car", "cat", "chair", "horse"]
    tested = [f"progan/{name}" for name in categories] + ["stylegan/car", "cyclegan/horse"]
    tested += [f"stylegan2/{name}" for name in ("car", "cat", "church", "horse")]
    forensynths(tmp_path / "data", categories, [*tested, "biggan", "stargan"], 3)
    create_study(tmp_path / "study", "bihpf-paper", tmp_path / "data")
    texture_folder(tmp_path / "study/progan-faces", 3)
    assert_whole_report(tmp_path / "study", {"train": SHRUNK})


def test_the_ring_loss_paper_runs_to_every_table_and_figure(tmp_path):
    faceforensics(tmp_path / "data", ["c23", "c40"], pairs=(1, 1, 1))
    create_study(tmp_path / "study", "crl-paper", tmp_path / "data")
    celeb_df(tmp_path / "study/celeb-df")
    crops = {name: {"size": 32, "frames": 2} for name in ("c23", "c40", "celeb")}
    assert_whole_report(tmp_path / "study", {"train": SHRUNK, "faces": crops})
