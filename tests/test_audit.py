"""Leaks, shortcuts, and the cure."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest
from official_trees import celeb_df
from samples import portrait, save_image, save_video, scene, texture

from ringpass.datasets import families
from ringpass.datasets.crop_settings import ImageSettings
from ringpass.datasets.crops import crop_images
from ringpass.datasets.listing import list_folder
from ringpass.datasets.manifest import build_manifest
from ringpass.datasets.settings import IndexSettings
from ringpass.datasets.splits import fold_splits
from ringpass.datasets.survey import Survey
from ringpass.evaluation.shortcuts import find_shortcuts
from ringpass.media.pixels import jpeg, resize
from ringpass.media.traits import had_jpeg, jpeg_quality


def photograph(seed, size=64):
    grain = np.random.default_rng(seed).normal(0, 4, (size, size, 1))
    return (texture(seed, size=size) + grain).clip(0, 255).astype(np.uint8)


def footage(seed, size=64):
    return [np.roll(photograph(seed, size), n, 1) for n in range(3)]


@pytest.fixture
def audit(cli):
    def run(folder):
        error, printed = cli("audit", folder, "--json")
        assert error is None
        return {finding["kind"]: finding for finding in json.loads(printed)["findings"]}

    return run


@pytest.fixture
def given(tmp_path):
    """Clean splits."""
    for n in range(12):
        split, kind = ("train", "val", "test")[n // 4], ("real", "fake")[n % 2]
        save_image(tmp_path / split / kind / f"{n}.png", photograph(n))
    return tmp_path


def pairs(finding):
    return [(file["path"], file["repeats"]) for file in finding["files"]]


def test_each_kind_of_leak_is_named_with_its_files(given, audit, cli):
    assert audit(given) == {}
    shutil.copy(given / "train/real/0.png", given / "test/real/copy.png")
    save_image(given / "test/real/small.jpg", resize(photograph(2), 40, 40), quality=40)
    retouched = photograph(4)
    retouched[28:36, 28:36] += 25
    save_image(given / "test/fake/retouched.png", retouched)
    save_image(given / "train/real/scene.png", photograph(50))
    save_image(given / "test/fake/scene_fake.png", photograph(51))
    found = {kind: pairs(finding) for kind, finding in audit(given).items()}
    assert found == {
        "exact_duplicate": [("test/real/copy.png", "train/real/0.png")],
        "near_duplicate": [("test/real/small.jpg", "train/real/2.png")],
        "fake_apart_from_source": [
            ("test/fake/retouched.png", "val/real/4.png"),
            ("test/fake/scene_fake.png", "train/real/scene.png"),
        ],
    }
    assert "2 of the 8 test files are fakes whose real" in cli("audit", given)[1]


def test_a_clip_that_was_resized_and_re_encoded_is_a_leak_but_a_shared_title_is_not(given, audit):
    save_video(given / "train/real/a.mp4", footage(20))
    save_video(given / "test/real/b.avi", [resize(f, 48, 48) for f in footage(20)], "mpeg4")
    for split, seed in (("train", 21), ("test", 22)):
        save_video(given / split / "real/titled.mp4", [portrait(64), *footage(seed), portrait(64)])
    assert pairs(audit(given)["near_duplicate"]) == [("test/real/b.avi", "train/real/a.mp4")]


def test_blank_pictures_are_not_copies_of_one_another(given, audit):
    for split, level in (("train", 10), ("test", 200)):
        save_image(given / split / "real/blank.png", np.full((32, 32, 3), level, np.uint8))
    assert audit(given) == {}


def test_one_file_in_both_classes_is_found(given, audit):
    shutil.copy(given / "train/real/0.png", given / "train/fake/same.png")
    assert list(audit(given)) == ["conflicting_labels"]


def test_a_group_that_a_table_puts_in_two_splits_is_a_finding(given, audit):
    rows = ["train/real/0.png,real,train,anna", "test/fake/9.png,fake,test,anna"]
    (given / "labels.csv").write_text("\n".join(["path,label,split,group", *rows]))
    assert pairs(audit(given)["shared_group"]) == [("test/fake/9.png", "train/real/0.png")]


def test_a_table_keeps_the_link_from_a_fakes_name_to_its_real(given, audit):
    save_image(given / "test/fake/0_fake.png", photograph(50))
    (given / "labels.csv").write_text("path,label\ntrain/real/0.png,0\ntest/fake/0_fake.png,1")
    assert list(audit(given)) == ["fake_apart_from_source"]


def test_a_source_folder_in_two_splits_is_a_finding(tmp_path, audit):
    sources = [("train", "anna"), ("train", "bo"), ("train", "cy"), ("test", "anna"), ("val", "di")]
    for n, (split, name) in enumerate(2 * sources):
        save_image(tmp_path / f"{split}/real/{name}/{n}.png", photograph(n))
    assert {path[:14] for path, _ in pairs(audit(tmp_path)["shared_source"])} == {"test/real/anna"}


def test_celeb_dfs_list_is_kept_though_it_parts_a_fake_from_its_source(tmp_path):
    listed = celeb_df(tmp_path, people=3, tested=1) / "List_of_testing_videos.txt"
    listed.write_text(listed.read_text().replace("1 Celeb-real/id0_0000.mp4\n", ""))
    manifest = build_manifest(list_folder(tmp_path), IndexSettings(), tmp_path)[0].set_index("path")
    fake, real = (manifest.loc[f"Celeb-{p}_0000.mp4"] for p in ("synthesis/id0_id1", "real/id0"))
    assert (fake["split"], fake["family"]) == ("test", real["family"])
    assert real["split"] != "test"


@pytest.mark.parametrize("seed", range(3))
def test_splits_and_folds_that_we_deal_keep_near_copies_together(tmp_path, seed):
    for n in range(20):
        kind = ("real", "fake")[n % 2]
        save_image(tmp_path / kind / f"a{n}.png", photograph(n))
        save_image(tmp_path / kind / f"b{n}.jpg", resize(photograph(n), 48, 48), quality=50)

    def parted(**settings):
        settings = IndexSettings(split_seed=seed, **settings)
        manifest, _ = build_manifest(list_folder(tmp_path), settings, tmp_path, Survey(tmp_path, 1))
        number = manifest["path"].str.extract(r"(\d+)")[0]
        splits = [manifest["split"], *fold_splits(manifest, 3, 0.2, seed)]
        return [split.groupby(number).nunique().max() > 1 for split in splits]

    assert not any(parted())
    assert all(parted(near_copies=False))


def test_a_test_split_that_we_deal_repeats_nothing_of_a_given_val(tmp_path, cli):
    for n in range(20):
        save_image(tmp_path / f"data/train/real/{n}.png", photograph(n))
        if n > 3:
            save_image(tmp_path / f"data/val/real/{n}.jpg", photograph(n))
    cli("index", tmp_path / "data", "--out", tmp_path / "m.parquet")
    manifest = pd.read_parquet(tmp_path / "m.parquet")
    assert (
        {"train/0", "train/1", "train/2", "train/3"}
        >= {*manifest["group"][manifest["split"] == "test"]}
        != set()
    )


def test_the_search_in_blocks_finds_what_comparing_all_pairs_would():
    rng = np.random.default_rng(0)
    vectors = rng.normal(size=(3000, families.LENGTH)) + 1  # they share a look, as faces do
    vectors = np.concatenate([vectors, vectors[:500] + rng.normal(0, 0.25, (500, families.LENGTH))])
    prints = [row.tobytes() for row in (20 * vectors).astype(np.int8)]
    links = families.near_copies(pd.DataFrame({"content": range(3500), "fingerprint": prints}))
    assert list(links["b"].astype(int)) == [*range(3000), *range(500)]


def test_a_survey_reads_only_new_files_and_those_that_failed(given):
    files = pd.DataFrame(list_folder(given).items(), columns=["path", "content"])
    read = []

    def survey(files, code):
        read.clear()
        return Survey(given, 1, given, given, code)("sizes", files, lambda p: read.append(p) or {})

    survey(files[2:], "a")
    assert (len(survey(files[:-1], "a")), len(read)) == (11, 2)
    assert (len(survey(files, "b")), len(read)) == (12, 12)


def save_picture(folder, n, suffix="png", size=64, before=None, **options):
    pixels = photograph(n, size)
    save_image(folder / f"{n}.{suffix}", jpeg(pixels, before) if before else pixels, **options)


@pytest.mark.parametrize(
    ("kind", "real", "fake", "match"),
    [
        ("format", {"suffix": "jpg"}, {}, {"side": None, "jpeg": 75}),
        ("size", {"size": 80}, {}, {"side": 64}),
        ("jpeg_quality", {"suffix": "jpg", "quality": 60}, {"suffix": "jpg"}, {"jpeg": 60}),
        ("earlier_jpeg", {"before": 85}, {}, {"side": None}),
    ],
)
def test_a_shortcut_in_pictures_is_found_with_its_cure(tmp_path, cli, kind, real, fake, match):
    for n in range(10):
        save_picture(tmp_path / "real", n, **real)
        save_picture(tmp_path / "fake", 10 + n, **fake)
    result = json.loads(cli("audit", tmp_path, "--json")[1])
    found = {f["kind"]: f["auc"] for f in result["findings"] if f["kind"] != "file_size"}
    assert found == {kind: 1}
    assert match.items() <= result["match"].items()


def test_shortcuts_in_clips_are_found(tmp_path, audit):
    def coarse(stream):
        stream.bit_rate = 20_000

    for n in range(8):
        frames = [scene((4 * n, 8 * n))] * 3
        save_video(tmp_path / f"real/{n}.mp4", frames)
        walls = [resize(frame, 160, 128) // 8 for frame in footage(n)]
        save_video(tmp_path / f"fake/x{n}.mp4", walls, "mpeg4", coarse, rate=25)
    assert set(audit(tmp_path)) == {"codec", "bit_rate", "frame_rate", "faceless_frames"}


def traits(labels, **columns):
    return pd.DataFrame(
        {"label": labels, "group": range(len(labels)), "split": "train", "domain": "d", "reals": ""}
        | columns
    )


def test_random_labels_give_no_shortcut():
    rng, found = np.random.default_rng(0), 0
    for count in [20, 60, 400] * 20:
        columns = {
            "format": rng.choice(["jpeg", "png", "webp"], count, p=[0.7, 0.25, 0.05]),
            "file_size": rng.lognormal(10, 1, count),
            "jpeg_quality": rng.choice([75.0, 90, 96, np.nan], count),
            "split": rng.choice(["train", "test"], count),
        }
        found += len(find_shortcuts(traits(rng.permutation(count) % 2, **columns)))
    assert found == 0


def test_frames_of_a_few_videos_give_no_shortcut_by_chance_but_show_a_blatant_one():
    rng, video = np.random.default_rng(0), np.arange(288) // 12
    sizes = rng.lognormal(10, 1, 24)[video] + rng.normal(0, 100, 288)
    for _ in range(10):
        assert (
            find_shortcuts(traits(rng.permutation(24)[video] % 2, group=video, file_size=sizes))
            == []
        )
    formats = np.where(video % 2, "png", "jpeg")
    assert find_shortcuts(traits(video % 2, group=video % 6, format=formats))[0]["auc"] == 1


def test_one_rate_amid_the_others_is_a_shortcut_and_so_is_one_within_a_single_domain():
    labels = np.arange(200) % 2
    rates = np.where(labels, 50.0, np.arange(200) / 2)
    assert find_shortcuts(traits(labels, frame_rate=rates))[0]["auc"] > 0.95

    domains = np.where(np.arange(200) < 20, "odd", "usual")
    codecs = np.where((domains == "odd") & (labels == 1), "vp9", "h264")
    [finding] = find_shortcuts(traits(labels, domain=domains, codec=codecs))
    assert finding["scopes"] == {"the domain odd": 1}


@pytest.mark.parametrize("quality", [30, 75, 95])
def test_a_jpeg_pass_is_read_from_the_header_and_seen_in_cropped_pixels(tmp_path, quality):
    assert jpeg_quality(save_image(tmp_path / "a.jpg", portrait(), quality=quality)) == quality
    assert had_jpeg(jpeg(portrait(), quality)[3:, 5:])


@pytest.mark.parametrize("scale", [1, 2, 8])
def test_enlarging_is_not_taken_for_jpeg(scale):
    assert not had_jpeg(resize(portrait(96 // scale), 96, 96))


def test_matching_gives_a_png_and_a_jpeg_of_any_shape_nearly_the_same_crop(tmp_path):
    pixels = photograph(0, 128)
    wide = np.pad(pixels, ((0, 0), (32, 32), (0, 0)), "reflect")
    paths = save_image(tmp_path / "a.png", pixels), save_image(tmp_path / "b.jpg", wide, quality=75)

    def difference(match):
        a, b = (crop_images(path, ImageSettings(size=64, match=match)).arrays[0] for path in paths)
        return np.abs(a.astype(int) - b).mean()

    assert difference({"side": 64}) < difference(None) / 10


def test_matching_encodes_a_clip_alike_whatever_its_size(tmp_path):
    path = save_video(tmp_path / "a.mp4", footage(0, 128))
    fine, coarse = (
        crop_images(path, ImageSettings(size=63, match={"side": 63, "crf": crf})) for crf in (0, 40)
    )
    expected = [resize(frame, 63, 63).astype(int) for frame in footage(0, 128)]
    assert [row["frame"] for row in coarse.rows] == [0, 1, 2]
    assert (
        np.abs(np.array(fine.arrays) - expected).mean()
        < 5
        < np.abs(np.array(coarse.arrays) - expected).mean()
    )
