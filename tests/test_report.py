"""A study with a shortcut and a leak, and what its evaluation and its report make of them."""

import csv
import json
import shutil
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest
import torch
from samples import portrait, run_study, save_image, texture

from ringpass.common.settings import Part
from ringpass.evaluation.changes import CHANGES
from ringpass.evaluation.estimates import Estimate
from ringpass.evaluation.protocol import sample_crops
from ringpass.pipeline.new_study import create_study
from ringpass.report.sheets import Sheet

NAME = "=1+1 <script>&_%#"
PARAMS = """\
version: 1
datasets:
  set: {path: ../data}
  other: {path: ../other}
images:
  plain: {dataset: set, size: 32}
  cured: {dataset: set, size: 32, match: {side: null, jpeg: 50}}
  other: {dataset: other, size: 32}
train: {backbone: none, loss: logistic, representation: azimuthal}
experiments:
  naive: {data: plain}
  blind: {data: plain, representation: gray}
  cured: {data: cured}
tests:
  abroad: {experiment: naive, data: other, splits: [train, val, test]}
evaluation: {robustness: {jpeg: [100, 30], h264: 30}}
"""


def grainy(seed):
    grain = np.random.default_rng(seed).normal(0, 6, (32, 32, 1))
    return (texture(seed) + grain).clip(0, 255).astype(np.uint8)


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    """The classes differ only in that the reals are JPEG."""
    folder = tmp_path_factory.mktemp("shortcut")
    for n in range(180):
        home = folder / "data" / ("train", "val", "test")[n // 60] / NAME
        save_image(home / (f"real/{n}.jpg", f"fake/{n}.png")[n % 2], grainy(n), quality=50)
    save_image(folder / f"data/test/{NAME}/real/{NAME}.png", grainy(0))
    (folder / f"data/test/{NAME}/fake/empty.png").touch()
    (folder / "data/notes.pdf").touch()
    for n in (1, 500, 501):
        save_image(folder / f"other/fake/{n}.jpg", grainy(n), quality=50)
    create_study(folder / "study", "demo", None)
    (folder / "study/params.yaml").write_text(PARAMS)
    run_study(folder / "study")
    return folder / "study"


def metrics(root, name):
    return json.loads((root / "results/report/metrics.json").read_text())["experiments"][name]


def sheet(root, name):
    return pd.read_csv(root / f"results/report/overview/{name}.csv")


def test_a_shortcut_shows_in_the_matched_figure_and_the_cure_removes_it(root):
    board = sheet(root, "leaderboard").set_index("Experiment")
    assert board.index[0] == "naive"
    assert board.loc["naive", "AUC low"] > 0.9
    assert board.loc["naive", "AUC, matched low"] < 0.5 < board.loc["naive", "AUC, matched high"]
    assert board.loc["cured", "AUC low"] < 0.5 < board.loc["cured", "AUC high"]
    assert {"format", "near_duplicate"} <= set(sheet(root, "findings")["Kind"])


def test_a_matched_sample_has_its_own_plain_figure_and_near_copies_can_be_turned_off(
    root, tmp_path
):
    copy = shutil.copytree(root.parent, tmp_path / "copy") / "study"
    off = {"evaluation": {"matched_files": 20}, "datasets": {"other": {"near_copies": False}}}
    run_study(copy, off)
    plain, matched = (
        metrics(copy, "naive")["changes"][c]["image"]["all"] for c in ("unmatched", "matched")
    )
    assert plain["reals"] == matched["reals"] == 20 - plain["fakes"]
    assert metrics(copy, "abroad")["test_set"]["leaked"] == 0
    assert "Near copies were not looked for" in (copy / "results/report/index.html").read_text()


def test_a_given_split_keeps_its_leak_and_is_also_reported_without(root):
    scopes = metrics(root, "naive")["test"]["image"]
    assert (scopes["all"]["reals"], scopes["subsets"]["unseen"]["reals"]) == (31, 30)
    assert sheet(root, "leaderboard")["AUC, without leaks"][0] == scopes["subsets"]["unseen"]["auc"]


def test_a_near_copy_in_another_dataset_is_a_leak_and_one_class_gives_what_it_can(root):
    result = metrics(root, "abroad")
    scopes = result["test"]["image"]
    assert (scopes["all"]["fakes"], scopes["subsets"]["unseen"]["fakes"]) == (3, 2)
    assert (scopes["all"]["auc"], scopes["all"]["fake_accuracy"]) == (None, 0)
    page = (root / "results/report/index.html").read_text()
    assert "Some figures of abroad are not defined: there are no reals" in page
    assert "At its threshold, abroad calls 100% of the fakes real" in page


def test_experiments_on_the_same_files_are_compared_in_pairs(root):
    found, board = sheet(root, "differences"), sheet(root, "leaderboard").set_index("Experiment")
    assert list(found["AUC gap beyond chance"]) == ["yes", "yes", "no"]
    gaps = board["AUC"][found["Experiment"]].to_numpy() - board["AUC"][found["Minus"]].to_numpy()
    np.testing.assert_allclose(found["AUC"], gaps, atol=1e-5)


def test_the_robustness_curve_starts_from_the_plain_figure_and_shows_the_fall(root):
    result = metrics(root, "naive")
    assert list(result["robustness"]) == ["jpeg"]  # there are no clips
    plain, mild, harsh = result["robustness"]["jpeg"]
    assert plain == {"amount": None, **result["test"]["image"]["all"]}
    assert mild["fake_accuracy"] > 0.9 > 0.2 > harsh["fake_accuracy"]


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(path.read_text())

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data


def test_the_page_stands_alone_and_holds_all_its_parts_with_the_audit_first(root):
    page = Page(root / "results/report/index.html")
    assert not {"script", "link", "iframe"} & {tag for tag, _ in page.tags}
    images = [attributes for tag, attributes in page.tags if tag == "img"]
    assert all(image["src"].startswith("data:image/") for image in images)
    plots = {image["alt"].split()[0] for image in images if image["alt"].endswith("of naive")}
    assert plots == {"roc", "pr", "calibration", "scores", "robustness", "spectra"}
    data_hash = metrics(root, "naive")["models"][0]["provenance"]["data_hash"]
    parts = [
        "Leak in set",
        "Shortcut in set",
        "notes.pdf",
        "Leaderboard",
        "Train by test",
        "Worst mistakes",
        "real, scored 0.",
        "the file is empty",
        "What produced this",
        data_hash[:12],
        "name: logistic",
    ]
    rest = page.text
    for part in parts:
        assert part in rest
        rest = rest.partition(part)[2]
    assert f"test/{NAME}/real/{NAME}.png" in page.text


def test_the_datas_pixels_can_be_kept_off_the_page(root, tmp_path):
    assert "data:image/jpeg" in (root / "results/report/index.html").read_text()
    copy = shutil.copytree(root.parent, tmp_path / "copy") / "study"
    assert run_study(copy, {"report": {"thumbnails": False}}) == ["report"]
    assert "data:image/jpeg" not in (copy / "results/report/index.html").read_text()


def test_text_stays_text_in_every_form_of_a_table(tmp_path):
    figure = Estimate(0.5, None, (0.25, 0.75))
    Sheet("T", ["Name", "AUC"], [[NAME, figure], ["[a]|\\b\n~^{}", None]]).save(tmp_path / "t")
    with (tmp_path / "t.csv").open(newline="") as file:
        assert list(csv.reader(file))[:2] == [
            ["Name", "AUC", "AUC low", "AUC high"],
            [f"'{NAME}", "0.5", "0.25", "0.75"],
        ]
    markdown, latex = ((tmp_path / f"t.{kind}").read_text() for kind in ("md", "tex"))
    assert r"| =1+1 \<script\>\&\_%\# | 0.500 [0.25, 0.75] |" in markdown
    assert r"| \[a\]\|\\b \~^{} |  |" in markdown
    assert r"=1+1 \textless{}script\textgreater{}\&\_\%\# & 0.500" in latex
    assert r"{[}a{]}\textbar{}\textbackslash{}b \textasciitilde{}\textasciicircum{}\{\} &" in latex


def test_flipping_every_test_label_changes_neither_the_checkpoint_nor_the_threshold(tmp_path):
    def study(flipped):
        folder, rows = tmp_path / str(flipped), ["path,label,split"]
        for n in range(24):
            save_image(folder / f"data/{n}.png", texture(n, fake=n % 2))
            split = ("train", "val", "test")[n // 8]
            rows.append(f"{n}.png,{(n + (flipped and split == 'test')) % 2},{split}")
        (folder / "data/labels.csv").write_text("\n".join(rows))
        create_study(folder / "study", "demo", None)
        train = {"backbone": "test_resnet", "pretrained": False, "epochs": 4, "steps_per_epoch": 4}
        params = {
            "version": 1,
            "datasets": {"set": {"path": "../data"}},
            "images": {"crops": {"dataset": "set", "size": 32}},
            "train": train | {"learning_rate": 0.01},
            "experiments": {"one": {"data": "crops"}},
            "evaluation": {"robustness": {}},
        }
        (folder / "study/params.yaml").write_text(json.dumps(params))
        run_study(folder / "study")
        card = json.loads((folder / "study/results/models/one/card.json").read_text())
        chosen = [card[key] for key in ("weights_hash", "epoch", "threshold", "calibration")]
        return chosen, metrics(folder / "study", "one")["test"]["image"]["all"]["auc"]

    (chosen, auc), (chosen_flipped, auc_flipped) = study(False), study(True)
    assert chosen == chosen_flipped
    assert auc == 1 - auc_flipped != 0.5


@pytest.mark.parametrize(
    ("name", "option", "mild", "harsh"),
    [
        ("jpeg", "quality", 90, 30),
        ("resize", "scale", 0.75, 0.25),
        ("blur", "sigma", 0.5, 2),
        ("noise", "sigma", 2, 10),
        ("h264", "crf", 15, 40),
    ],
)
def test_a_harsher_change_moves_the_pixels_more_and_repeats(name, option, mild, harsh):
    crops = torch.tensor(np.stack([np.roll(portrait(95), n, 1) for n in range(3)]))
    a, b, again = (
        CHANGES.build(Part(name=name, **{option: n}))(crops) for n in (mild, harsh, harsh)
    )
    assert 0 < (a.float() - crops).abs().mean() < (b.float() - crops).abs().mean() < 20
    assert torch.equal(b, again)


def test_a_sample_of_crops_is_balanced_and_spread_over_each_clip():
    files = pd.DataFrame({"label": [0] * 20 + [1] * 80, "domain": ["a"] * 95 + ["b"] * 5})
    files = files.assign(path=[f"{n}.mp4" for n in files.index], content=files.index, main=True)
    sample = sample_crops(files.merge(pd.DataFrame({"frame": range(32)}), "cross"), 80)
    counts = sample.groupby(["label", "domain"])["path"].nunique().to_dict()
    assert counts == {(0, "a"): 10, (1, "a"): 5, (1, "b"): 5}
    assert set(sample["frame"]) == {0, 8, 16, 24}
