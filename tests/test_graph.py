import subprocess
import sys

import pandas as pd
import pytest
from dvc.repo import Repo
from samples import texture_folder

from ringpass.pipeline.code import imported_modules
from ringpass.pipeline.graph import EVALUATING
from ringpass.pipeline.job import run_stage
from ringpass.pipeline.new_study import create_study, profiles
from ringpass.pipeline.study import Study

KINDS = [
    "download",
    "index",
    "images",
    "faces",
    "synthesize",
    "spectra",
    "train",
    "evaluate",
    "report",
]


@pytest.mark.parametrize("profile", profiles())
def test_the_graph_is_the_one_that_dvc_reads(tmp_path, profile):
    create_study(tmp_path, profile, None)
    graph = Study(tmp_path).graph
    with Repo(str(tmp_path)) as repo:
        theirs = repo.index.graph
        edges = {(a.name, b.name) for a, b in theirs.edges}
        assert {stage.name for stage in theirs} == {"plan", *graph}
    ours = {(name, parent) for name in graph for parent in ("plan", *graph[name].inputs)}
    assert ours <= edges
    # To DVC, an evaluation needs the other datasets' audits too.
    extra = {tuple(name.partition("@")[0] for name in edge) for edge in edges - ours}
    assert extra <= {(kind, "audit") for kind in EVALUATING}


@pytest.mark.parametrize("kind", KINDS[:6])
def test_no_cache_depends_on_the_code_of_models_or_training(kind):
    layers = {name.split(".")[1] for name in imported_modules(f"ringpass.pipeline.stages.{kind}")}
    assert "datasets" in layers
    assert not layers & {"models", "training", "scoring", "evaluation", "report"}


def test_crops_do_not_depend_on_how_folders_are_read_or_split():
    modules = imported_modules("ringpass.pipeline.stages.faces")
    assert not modules & {"ringpass.datasets.layouts", "ringpass.datasets.splits"}


def test_a_digest_follows_imports_within_functions_and_of_whole_modules():
    assert "ringpass.faces.detection" in imported_modules("ringpass.pipeline.stages.faces")
    assert "ringpass.spectra.bihpf" in imported_modules("ringpass.pipeline.stages.spectra")


@pytest.fixture
def study(tmp_path):
    create_study(tmp_path / "study", "images", texture_folder(tmp_path / "data"))
    return Study(tmp_path / "study")


def test_a_cache_that_no_experiment_uses_is_not_built(study):
    study = Study(study.root, {"images": {"spare": {"dataset": "source"}}})
    run_stage(study, "images@spare", 1)
    assert list(study.output("images@spare").iterdir()) == []


def test_an_output_that_lost_a_file_is_made_again(study):
    for name in ("download@source", "index@source"):
        run_stage(study, name, 1)
    manifest = study.output("index@source") / "manifest.parquet"
    manifest.unlink()
    assert not study.is_current(study.graph["index@source"])
    run_stage(study, "index@source", 1)
    assert len(pd.read_parquet(manifest)) == 24


@pytest.mark.parametrize("words", [["--help"], ["stage", "download@source"]])
def test_help_and_a_current_stage_import_nothing_heavy(study, words):
    run_stage(study, "download@source", 1)
    command = [sys.executable, "-X", "importtime", "-m", "ringpass", *words]
    result = subprocess.run(command, cwd=study.root, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"torch", "pandas", "numpy", "mlflow", "dvc"}


def test_index_writes_a_manifest_whose_paths_open_from_anywhere(tmp_path, cli, monkeypatch):
    monkeypatch.chdir(texture_folder(tmp_path / "data").parent)
    assert "24 files in 12 groups" in cli("index", "data", "--out", "m.parquet")[1]
    manifest = pd.read_parquet("m.parquet")
    assert list(manifest)[:5] == ["path", "label", "split", "group", "domain"]
    assert manifest["path"][0] == str(tmp_path.resolve() / "data/fake/0_fake.png")


def test_a_queued_copy_takes_what_its_study_has_built(study, monkeypatch, capsys):
    run_stage(study, "download@source", 1)
    copy = study.root / ".dvc/tmp/exps/copy"
    subprocess.run(["git", "clone", "--quiet", study.root, copy], check=True)
    monkeypatch.setenv("DVC_ROOT", str(study.root))
    run_stage(Study(copy), "download@source", 1)
    assert "is taken from" in capsys.readouterr().err
    listing = "results/sources/source/listing.json"
    assert (copy / listing).samefile(study.root / listing)
