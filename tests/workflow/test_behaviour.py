"""What runs again, and what does not, under each tool."""

import os
import shutil
import signal
import time

import pytest
from samples import save_video, scene
from tiny_study import COMMANDS, Output, TinyStudy

from ringpass.pipeline.code import PACKAGE
from ringpass.pipeline.study import Study

BIHPF = {"train@bihpf", "evaluate@bihpf", "report"}
both_tools = pytest.mark.parametrize("tool", COMMANDS)


def stale(study):
    opened = Study(study.root)
    return {name for name, stage in opened.graph.items() if not opened.is_current(stage)}


def use_own_source(study):
    shutil.copytree(
        PACKAGE, study.root / "src/ringpass", ignore=shutil.ignore_patterns("__pycache__")
    )
    study.environment["PYTHONPATH"] = str(study.root / "src")


def test_after_one_tool_the_other_recomputes_nothing(study):
    assert Output((study.root.parent / "dvc.log").read_text()).built == set()
    assert "Nothing to be done" in study.run("snakemake").text
    assert study.run("dvc").started == set()


def test_a_new_learning_rate_reruns_one_experiment_whichever_tool_ran_last(study):
    rate = "1e-3"
    for tool, new_rate in (("snakemake", "2e-3"), ("dvc", "3e-3"), ("snakemake", "4e-3")):
        study.edit(rate, rate := new_rate)
        assert study.run(tool).started == BIHPF
        assert study.json("models/bihpf/card.json")["training"]["learning_rate"] == float(rate)


@both_tools
def test_a_new_and_a_changed_video_in_an_outside_folder_are_the_only_ones_decoded(study, tool):
    save_video(study.root / "../clips/real/0000.mp4", [scene((30, 30))] * 2)
    save_video(study.root / "../clips/real/0009.mp4", [scene((20, 60))] * 2)
    output = study.run(tool, *{"dvc": ["faces@crops"], "snakemake": ["--until", "faces"]}[tool])
    assert output.started == {"download@clips", "index@clips", "faces@crops"}
    assert "2 files to process, 10 reused" in output.text
    assert stale(study) == {"audit@clips", "train@crl", "evaluate@crl"}


@both_tools
def test_a_touched_file_reruns_nothing(study, tool):
    (study.root / "../clips/real/0000.mp4").touch()
    assert study.run(tool).started == set()


@both_tools
def test_a_change_to_training_code_redoes_no_faces_or_spectra(study, tool):
    use_own_source(study)
    study.edit("STATISTICS_ROWS = 4096", "STATISTICS_ROWS = 4", "src/ringpass/training/loop.py")
    assert study.run(tool).started == BIHPF | {"train@crl", "evaluate@crl"}


def test_experiments_in_the_workspace_and_the_queue_reach_the_one_store(study):
    use_own_source(study)
    study.commit()
    setting = "experiments.bihpf.learning_rate"
    assert study.call("dvc", "exp", "run", "-S", f"{setting}=0.002").built == BIHPF
    study.call("dvc", "exp", "run", "--queue", "-S", f"{setting}=0.003,0.004")
    # What was queued must run the source as it was then.
    study.edit(
        "import math\n", "raise SystemExit('the workspace')\n", "src/ringpass/training/loop.py"
    )
    study.call("dvc", "exp", "run", "--run-all")

    runs = study.runs("bihpf")
    assert sorted(run.data.params["learning_rate"] for run in runs) == [
        "0.001",
        "0.002",
        "0.003",
        "0.004",
    ]
    assert all("test_image_auc" in run.data.metrics for run in runs)
    assert len(study.runs("crl")) == 2
    table = study.call("dvc", "exp", "show", "--csv").text
    assert "bihpf.auc" in table
    assert all(run.data.tags["dvc.experiment"] in table for run in runs[1:])


def test_a_clone_that_pulls_recomputes_nothing_and_stays_clean(study, tmp_path):
    study.edit("  bihpf: {data", "  # bihpf: {data")  # leaves results that no stage owns
    assert study.run("dvc").built == {"report"}
    study.call("dvc", "remote", "add", "--default", "shelf", str(tmp_path / "remote"))
    study.commit()
    study.call("dvc", "push")
    study.call("git", "clone", ".", "../clone")
    clone = TinyStudy(study.root.parent / "clone")
    clone.call("dvc", "pull")
    assert "Nothing to be done" in clone.run("snakemake").text
    assert clone.run("dvc").started == set()
    assert clone.call("git", "status", "--porcelain").text == ""


@pytest.mark.parametrize(("killed", "resumer"), [("dvc", "dvc"), ("snakemake", "snakemake")])
def test_training_resumes_after_kill_9(study, killed, resumer):
    study.edit("epochs: 2, learning_rate", "epochs: 40, learning_rate")
    process = study.start(*COMMANDS[killed])
    assert any("epoch 3:" in line for line in process.stdout)
    os.killpg(process.pid, signal.SIGKILL)
    process.communicate()
    time.sleep(1)  # for the system to reap its children
    study.call("ringpass", "track")
    assert study.runs("bihpf")[-1].info.status == "KILLED"

    output = study.run(resumer)
    assert "resuming from step" in output.text
    assert "epoch 1:" not in output.text
    _, run = study.runs("bihpf")
    assert run.info.status == "FINISHED"
    assert len(study.mlflow().get_metric_history(run.info.run_id, "train_loss")) == 40


@pytest.mark.parametrize(
    ("tool", "options"),
    [("dvc", ["-f", "index@photos"]), ("snakemake", ["-F", "results/done/index@photos"])],
)
def test_forcing_reaches_the_stages(study, tool, options):
    assert study.run(tool, *options).built == {"download@photos", "index@photos"}


@pytest.mark.parametrize(
    "options", [["--config", "report={title: Other}"], ["--configfile", "more.yaml"]]
)
def test_snakemakes_overrides_reach_the_stages_for_that_run_alone(study, options):
    (study.root / "more.yaml").write_text("report: {title: Other}")
    page = study.root / "results/report/index.html"
    assert study.run("snakemake", *options).started == {"report"}
    assert "<h1>Other" in page.read_text()
    assert study.run("dvc").built == {"report"}
    assert "Tiny" in page.read_text()


@both_tools
def test_a_bad_setting_stops_either_tool_before_any_job(study, tool):
    study.edit("frames: 2", "frames: 3")
    study.edit("epochs: 2, learning_rate", "epoch: 2, learning_rate")
    output = study.run(tool, fails=True)
    assert (
        "error: params.yaml: experiments.bihpf.epoch: unknown key; did you mean epochs?"
        in output.text
    )
    assert "Traceback" not in output.text
    assert output.started == set()
