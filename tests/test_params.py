import json
import re
from pathlib import Path

import pytest

from ringpass import RingpassError
from ringpass.pipeline import params as schema
from ringpass.pipeline.loading import load_params
from ringpass.pipeline.new_study import create_study, profiles
from ringpass.pipeline.plan import check_parts
from ringpass.pipeline.study import Study

ROOT = Path(__file__).parents[1]


@pytest.fixture
def demo(tmp_path):
    create_study(tmp_path / "demo", "demo", None)
    return tmp_path / "demo"


def nested(key, value):
    first, _, rest = key.partition(".")
    return {first: nested(rest, value) if rest else value}


@pytest.mark.parametrize("profile", profiles())
def test_every_profile_is_valid_and_uses_all_its_stages(tmp_path, profile):
    create_study(tmp_path, profile, None)
    study = Study(tmp_path)
    check_parts(study)
    assert "no experiment uses it" not in study.skipped.values()


@pytest.mark.parametrize(
    ("key", "value", "remedy"),
    [
        ("trian", {}, "did you mean train?"),
        ("train.learning_rat", 1, "did you mean learning_rate?"),
        ("train.epochs", 0, "greater than 0"),
        ("train.epochs", True, "not a switch"),
        ("train.batch_size", 7, "multiple of 2"),
        ("train.optimizer", "lion", "'adamw' or 'sgd'"),
        ("train.backbone", "resnet81", "did you mean resnet"),
        ("experiments.crl.learning_rate", "0,001", "valid number"),
        ("experiments.crl.learning_rate", float("nan"), "finite"),
        ("experiments.crl.data", "blend", "did you mean blends?"),
        ("experiments.crl.loss", "rings", "did you mean ring?"),
        ("experiments.crl.loss.betta", 1, "did you mean beta?"),
        ("experiments.crl.loss.margin", -1, "greater than or equal to 0"),
        ("experiments.crl.augment", "flip", "key: value"),
        ("experiments.bihpf.augment", {"flip": 1}, "use `data: upconv`"),
        ("experiments.bihpf.representation", "rgb", "use `data: upconv`"),
        ("experiments.bihpf.folds", 3, "folds: 1"),
        ("experiments.a b; c", {"data": "blends"}, "only letters"),
        ("spectra.filtered.representation.sigma", 0, "greater than 0"),
        ("spectra.filtered.representation", {"cutoff": 64}, "cutoff 20 and sigma 0.02"),
        ("synthesis.blends.data", "tiles", "self_blend needs"),
        ("synthesis.upconv.held_out", ["nearest"], "also in decoders"),
        ("faces.tiles", {"dataset": "people"}, "rename one"),
        ("datasets.photos.path", "x", "exactly one of"),
        ("datasets.photos.layout", "ffpp", "choose from auto"),
    ],
)
def test_a_mistake_gives_one_line_with_its_key_and_the_remedy(demo, key, value, remedy):
    with pytest.raises(RingpassError) as caught:
        check_parts(Study(demo, nested(key, value)))
    assert re.fullmatch(
        f"params.yaml: {re.escape(key)}: .*{re.escape(remedy)}.*", str(caught.value)
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a: 1\na: 2\n", "line 2: found duplicate key"),
        ("a:\n\tb: 1\n", "line 2"),
        ("", "key: value"),
        ("version: 2", "upgrade ringpass"),
    ],
)
def test_a_file_that_cannot_be_read_says_why(tmp_path, text, message):
    (tmp_path / "params.yaml").write_text(text)
    with pytest.raises(RingpassError, match=message):
        load_params(tmp_path / "params.yaml", {})


def test_a_byte_order_mark_and_crlf_change_nothing(tmp_path):
    (tmp_path / "saved.yaml").write_text(
        (ROOT / "params.yaml").read_text(), "utf-8-sig", newline="\r\n"
    )
    assert load_params(tmp_path / "saved.yaml", {}) == load_params(ROOT / "params.yaml", {})


def test_an_experiment_inherits_what_it_does_not_set(demo):
    params = Study(demo, {"train": {"learning_rate": 0.5, "seed": 7}}).params
    experiment = params.experiment("bihpf")
    assert (experiment.seed, experiment.learning_rate) == ([7], 1e-3)
    assert [part.name for part in experiment.representation] == ["bihpf"]


def test_every_setting_is_in_the_manual():
    manual = (ROOT / "docs/params.md").read_text()
    models = [
        schema.Dataset,
        schema.Images,
        schema.Faces,
        schema.Synthesis,
        schema.Experiment,
        schema.Spectra,
        schema.Ensemble,
        schema.EvaluationSettings,
        schema.Report,
    ]
    assert [key for model in models for key in model.model_fields if f"`{key}`" not in manual] == []


def test_init_keeps_an_awkward_data_path_as_text(tmp_path, cli):
    data = tmp_path / 'my: "données" #1'
    data.mkdir()
    assert cli("init", tmp_path / "study", "--profile", "images", "--data", data)[0] is None
    assert Study(tmp_path / "study").source_folder("source") == data.resolve()


def test_init_overwrites_nothing(tmp_path, cli):
    (tmp_path / "params.yaml").write_text(json.dumps("mine"))
    assert "already has params.yaml" in cli("init", tmp_path)[0]
    assert [path.read_text() for path in tmp_path.iterdir()] == ['"mine"']


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--profile", "video"], "did you mean videos?"),
        (["--profile", "images", "--data", "absent"], "is not a folder"),
        (["--profile", "images", "--data", "."], "outside the data"),
        (["--data", "."], "brings its own data"),
    ],
)
def test_init_refuses_before_it_writes(tmp_path, cli, monkeypatch, words, message):
    monkeypatch.chdir(tmp_path)
    assert message in cli("init", "study", *words)[0]
    assert not (tmp_path / "study").exists()
