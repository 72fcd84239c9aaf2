import json
import os
import re
import shutil
import sys
from html.parser import HTMLParser
from pathlib import Path

import av
import numpy as np
import pandas as pd
import pytest
from samples import save_image, save_video, scene, texture

import ringpass
from ringpass.common.settings import Part, pick
from ringpass.models.bundle import save_bundle
from ringpass.models.card import Card
from ringpass.models.settings import Calibration, DetectorSettings
from ringpass.report import verdicts
from ringpass.scoring import predict
from ringpass.scoring.calibration import calibrated
from ringpass.scoring.scores import score_rows
from ringpass.training.loop import train
from ringpass.training.settings import TrainSettings

BIHPF = DetectorSettings(
    backbone="test_resnet", representation={"name": "bihpf", "sigma": 0.08, "cutoff": 5}
)
COLUMNS = ["path", "p_fake", "verdict", "status", "reason"]


@pytest.fixture(scope="module")
def bundle(textures, tmp_path_factory):
    folder, rows = tmp_path_factory.mktemp("trained"), textures.rows_by_split(textures.files)
    settings = TrainSettings(
        pretrained=False, epochs=3, steps_per_epoch=20, batch_size=8, learning_rate=0.01,
        device="cpu", precision="float32",
    )  # fmt: skip
    trained = train(textures, rows["train"], rows["val"], BIHPF, settings, folder / "checkpoint")
    card = Card(
        crop=textures.info.crop,
        detector=BIHPF,
        calibration=pick(Calibration, trained.kept),
        threshold=trained.kept["threshold"],
        epoch=trained.epoch,
        learned={},
        validation={"auc": 0.875},
        data={"train": {"<u>gan": {"real": 7, "fake": 1}}},
        training={},
        history=trained.history,
        provenance={},
    )
    save_bundle(folder / "model", trained.detector, card)
    return folder / "model"


def altered(bundle, folder, **changes):
    card = shutil.copytree(bundle, folder) / "card.json"
    card.write_text(json.dumps(json.loads(card.read_text()) | changes))
    return folder


@pytest.fixture(scope="module")
def face_bundle(bundle, tmp_path_factory):
    crop = Part(name="faces", size=32, frames=12, min_face_share=0.4).model_dump()
    return altered(bundle, tmp_path_factory.mktemp("faces") / "model", crop=crop)


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    (tmp_path / "new").mkdir()
    monkeypatch.chdir(tmp_path / "new")


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(Path(path).read_text(encoding="utf-8"))
        self.text = " ".join(self.text.split())

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data

    def find(self, wanted):
        return [attributes for tag, attributes in self.tags if tag == wanted]


def test_predict_gives_one_row_per_file_and_invents_no_score(bundle, cli):
    save_image("=1+1.png", texture(50, fake=True))
    save_image("[b]ü 顔.PNG", texture(51))
    save_video("deep/clip.MOV", [texture(52)] * 3)
    for name in ("empty.jpg", ".DS_Store", "._clip.MOV"):
        Path(name).touch()

    table = ringpass.load(bundle).predict(".")
    assert list(table) == COLUMNS
    assert list(table["status"]) == ["ok", "ok", "ok", "unreadable"]
    assert list(table["verdict"].fillna("")) == ["fake", "real", "real", ""]
    assert list(table["p_fake"].isna()) == [False, False, False, True]

    lines = cli("predict", bundle, ".")[1].splitlines()
    assert lines[0].split() == COLUMNS
    assert lines[2] == f"[b]ü 顔.PNG    {table['p_fake'][1]:.4f}  real     ok"
    assert cli("predict", bundle, ".", "--out", "../out.csv")[0] is None
    written = pd.read_csv("../out.csv")
    assert list(written) == COLUMNS
    assert list(written["path"]) == ["./=1+1.png", "[b]ü 顔.PNG", "deep/clip.MOV", "empty.jpg"]
    np.testing.assert_allclose(written["p_fake"], table["p_fake"])


def test_a_moved_bundle_gives_the_scores_of_evaluation(bundle, textures, monkeypatch):
    monkeypatch.setattr(predict, "_FILES_PER_PART", 5)
    model = ringpass.load(shutil.copytree(bundle, "else where"), "cpu")
    expected = calibrated(
        score_rows(model.detector, textures, textures.rows), model.card.calibration
    )
    for row, pixels in zip(expected.itertuples(), textures.read(textures.rows), strict=True):
        save_image(row.path, pixels)
    found = model.examine(expected["path"])
    for rows in (model.predict(expected["path"]), found.files, found.tracks, found.crops):
        assert dict(rows["path"]) == dict(expected["path"])
        np.testing.assert_allclose(rows["p_fake"], expected["p_fake"], atol=1e-5)


def test_each_broken_file_gets_a_reason_and_the_others_go_on(bundle, cli):
    whole = save_video("z.mp4", [texture(n) for n in range(20)], movflags="faststart").read_bytes()
    Path("cut.mp4").write_bytes(whole[: len(whole) * 2 // 3])
    Path("empty.mp4").touch()
    Path("text.jpg").write_text("no picture")
    Path("link.png").symlink_to("gone")
    with av.open("sound.mp4", "w") as container:
        stream = container.add_stream("aac", 8000, layout="mono")
        silence = av.AudioFrame.from_ndarray(np.zeros((1, 1024), "f4"), "fltp", "mono")
        silence.rate = 8000
        container.mux([*stream.encode(silence), *stream.encode()])

    model = ringpass.load(bundle)
    table = model.predict(".")
    assert list(table["status"]) == ["unreadable"] * 5 + ["ok"]
    assert table[:5][["p_fake", "verdict"]].isna().all(axis=None)
    assert table["reason"][:5].replace("", None).nunique() == 5
    assert list(model.predict("link.png")["status"]) == ["unreadable"]  # as a shell's * names it
    printed = cli("predict", bundle, "empty.mp4", "--json", "--page", "p.html")[1]
    assert json.loads(printed)["files"] == [
        {"path": "empty.mp4", "p_fake": None, "verdict": None, "status": "unreadable"}
        | {"reason": "the file is empty", "tracks": []}
    ]
    assert "the file is empty" in Page("p.html").text


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_name_that_is_not_utf8_is_scored_and_kept_apart_from_its_spelling(bundle, cli):
    save_image(os.fsdecode(b"caf\xe9.png"), texture(50, fake=True))
    save_image(r"caf\xe9.png", texture(51))
    assert cli("predict", bundle, ".", "--out", "../a.csv", "--page", "../a.html")[0] is None
    written = pd.read_csv("../a.csv")
    assert list(written["path"]) == [r"caf\xe9.png"] * 2
    assert list(written["verdict"]) == ["real", "fake"]
    assert len(Page("../a.html").find("image")) == 2


def test_names_stay_text_everywhere(bundle, cli):
    names = ["\x1b[2J\x9b\u202e.png", '<script>"&.png', "a\rb.png", "a,\nb.png"]
    for name in names:
        save_image(name, texture(1))
    printed = cli("predict", bundle, *names, "--page", "p.html")[1]
    assert printed.replace("\n", "").isprintable()
    spelled = [r"\x1b[2J\x9b\u202e.png", names[1], r"a\rb.png", r"a,\nb.png"]
    assert [line.split()[0] for line in printed.splitlines()[1:]] == spelled
    page = Page("p.html")
    assert all(text in page.text for text in [*spelled, "<u>gan: 7 real files, 1 fake file"])
    assert not page.find("script")

    printed = cli("predict", bundle, *names, "--json", "--out", "o.csv")[1]
    assert printed.replace("\n", "").isprintable()
    assert [file["path"] for file in json.loads(printed)["files"]] == names
    assert list(pd.read_csv("o.csv")["path"]) == names
    assert cli("predict", bundle, "\x1b[2J")[0] == r"error: \x1b[2J does not exist"


def test_a_sideways_clip_gets_the_crops_and_score_of_its_upright_twin(face_bundle):
    def lossless(turns):
        def prepare(stream):
            stream.pix_fmt = "rgb24"
            stream.set_display_rotation(90 * turns)

        frames = [np.rot90(scene((4, 20 * n)), -turns) for n in range(2)]
        return save_video(f"{turns}.mov", frames, "png", prepare)

    clips, model = [lossless(0), lossless(1)], ringpass.load(face_bundle)
    np.testing.assert_array_equal(*(model.cropper(clip).arrays for clip in clips))
    upright, sideways = model.predict(clips)["p_fake"]
    assert sideways == pytest.approx(upright, abs=1e-5)


def test_the_most_suspicious_lasting_track_decides(face_bundle, cli, monkeypatch):
    def by_brightness(detector, batches, precision):
        return pd.DataFrame(
            {"logit": [crop.float().mean().item() / 100 for b in batches for crop in b]}
        )

    monkeypatch.setattr(predict, "score_batches", by_brightness)
    frames = [scene((8, 4), (8, 130), *[(8, 260)] * (n == 5), size=(112, 360)) for n in range(12)]
    for frame in frames:
        frame[:, :115] = frame[:, :115] * 0.6
        frame[:, 115:245] = frame[:, 115:245] * 0.8
    save_video("three.mp4", frames)
    save_video("wall.mp4", [scene()])
    assert cli("predict", face_bundle, ".", "--out", "o.JSON", "--page", "p.html")[0] is None

    written = json.loads(Path("o.JSON").read_text())
    three, wall = written["files"]
    assert (written["format"], written["precision"]) == (1, "float32")
    assert (wall["status"], wall["p_fake"], wall["tracks"]) == ("no_face", None, [])
    dark, middle, bright = sorted(three["tracks"], key=lambda track: track["p_fake"])
    assert [(t["frames"], t["counts"], t["decides"]) for t in (dark, middle, bright)] == [
        ([*range(12)], True, False),
        ([*range(12)], True, True),
        ([5], False, False),
    ]
    assert three["p_fake"] == middle["p_fake"]

    page = Page("p.html")
    assert [len(page.find(tag)) for tag in ("image", "img", "polyline")] == [4, 2, 3]
    lefts = [float(box["x"]) for box in page.find("rect")]
    assert sum(4 < left < 60 for left in lefts) == sum(130 < left < 186 for left in lefts) == 4
    assert all(text in page.text for text in ("too brief to count", "no_face", "AUC 87.5%"))
    links = [a[key] for _, a in page.tags for key in ("src", "href") if key in a]
    assert all(link.startswith(("data:image/", "#")) for link in links)


def test_each_crop_has_a_row_with_its_box(face_bundle):
    save_image("two.png", scene((8, 4), (8, 130), size=(112, 240)))
    crops = ringpass.load(face_bundle).examine("two.png").crops.sort_values("x0")
    assert list(crops) == ["path", "frame", "track", "x0", "y0", "x1", "y1", "p_fake"]
    assert sorted(crops["track"]) == [0, 1]
    np.testing.assert_allclose((crops["x0"] + crops["x1"]) / 2, [52, 178], atol=10)


def test_the_page_of_a_big_folder_is_bounded_and_says_so(bundle, cli, monkeypatch):
    monkeypatch.setattr(verdicts, "MOST_DETAILS", 1)
    monkeypatch.setattr(verdicts, "MOST_ROWS", 2)
    for n in range(3):
        save_image(f"{n}.png", texture(n, fake=n == 2))
        Path(f"{n}.jpg").touch()
    cli("predict", bundle, ".", "--page", "p.html")
    page = Page("p.html")
    assert page.find("section") == [{"id": "file-5"}]
    assert len(re.findall(r"\d\.(png|jpg)", page.text)) == 2 + 2 + 1
    for text in ("Only the first 1", "2 of the 3 scored", "2 of the 3 unscored"):
        assert text in page.text
    assert not page.find("rect") + page.find("polyline")


def test_a_file_that_goes_missing_does_not_stop_the_page(bundle):
    path, model = save_image("a.png", texture(1)), ringpass.load(bundle)
    findings = model.examine(path)
    path.unlink()
    verdicts.write_page(Path("p.html"), model, findings)
    assert "changed after it was scored" in Page("p.html").text


def test_the_spectrum_shows_stripes_as_two_points_beside_the_middle():
    stripes = 128 + 100 * np.cos(2 * np.pi * 8 * np.arange(32) / 32)
    picture = verdicts.log_spectrum(np.tile(stripes[:, None], (1, 32, 1, 3)).round().astype("u1"))
    step = len(picture) // 32
    assert np.argwhere(picture[::step, ::step, 0] > 128).tolist() == [[16, 8], [16, 16], [16, 24]]


def test_half_precision_is_used_only_on_request(bundle, cli):
    save_image("a.png", texture(1))
    full, half = (
        json.loads(cli("predict", bundle, "a.png", "--json", *words)[1])["files"][0]["p_fake"]
        for words in ([], ["--precision", "float16"])
    )
    assert 0 < abs(full - half) < 0.05


@pytest.mark.parametrize(
    ("option", "value", "message"),
    [
        ("--out", "a.png", "--out: a.png should end in .csv or .json"),
        ("--page", "a.png", "--page: a.png should end in .html"),
        ("--out", "a.png/b.csv", "--out: a.png/b.csv cannot be written"),
        ("--page", "b" * 245 + ".html", "cannot be written"),
        ("--precision", "float61", "did you mean float16?"),
    ],
)
def test_a_bad_option_is_refused_before_the_model_is_opened(cli, option, value, message):
    save_image("a.png", texture(1))
    assert message in cli("predict", "no-model", "a.png", option, value)[0]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 2}, "upgrade ringpass"),
        ({"detector": {"backbone": "test_resnet"}}, "is not the network"),
        ({"detector": {"loss": "novel"}}, "another version of ringpass.*novel"),
        ({"weights_hash": "0" * 32}, "another model's"),
        ({"crop": {"name": "images"}}, "card.json is damaged.*crop.size"),
        ({"crop": {"name": "images", "size": "big"}}, "card.json is damaged.*crop.size"),
        ({"crop": {"name": "hands", "size": 32}}, "card.json is damaged.*hands"),
    ],
)
def test_a_newer_mismatched_or_damaged_bundle_is_refused(bundle, change, message):
    with pytest.raises(ringpass.RingpassError, match=message):
        ringpass.load(altered(bundle, Path("model"), **change))
