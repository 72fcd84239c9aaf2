import pytest
from samples import save_image, texture

from ringpass import RingpassError
from ringpass.datasets import listing
from ringpass.datasets.manifest import build_manifest
from ringpass.datasets.settings import IndexSettings
from ringpass.datasets.splits import fold_splits


def index(paths, contents=None, **settings):
    files = {path: path for path in paths} | (contents or {})
    return build_manifest(files, IndexSettings(**settings))[0].set_index("path")


def pairs(count):
    return [p for n in range(count) for p in (f"real/{n:04}.mp4", f"fake/{n:04}_fake.mp4")]


@pytest.mark.parametrize(
    "names", [("real", "fake"), ("0_real", "1_fake"), ("nature", "ai"), ("Real", "FAKE")]
)
@pytest.mark.parametrize(
    ("pattern", "split", "domain"),
    [
        ("{}/a.png", "train", "default"),
        ("test/{}/a.png", "test", "default"),
        ("progan/{}/a.png", "train", "progan"),
        ("valid/progan/cat/{}/a.PNG", "val", "progan/cat"),
        ("Test_Set/{}/a.png", "test", "default"),
        ("glide/val/{}/a.png", "val", "glide"),
        ("{}/test/a.png", "test", "default"),
    ],
)
def test_class_folders_are_read_with_or_without_other_levels(names, pattern, split, domain):
    manifest = index([pattern.format(name) for name in names])
    assert manifest[["label", "split", "domain"]].to_numpy().tolist() == [
        [0, split, domain],
        [1, split, domain],
    ]


def test_categories_called_train_or_nature_are_not_splits_or_labels():
    manifest = index(
        ["cat/real/a.png", "train/real/b.png", "nature/fake/c.png", "fake/nature/d.png"]
    )
    assert list(manifest["domain"]) == ["cat", "train", "nature", "nature"]
    assert list(manifest["label"]) == [0, 0, 1, 1]


@pytest.mark.parametrize(
    ("paths", "message"),
    [
        (["real/fake/a.png"], "both real and fake"),
        (["cats/a.png"], "named real and fake"),
        (["train/real/a.png", "holdout/real/b.png"], "holdout/real/b.png is in no split"),
    ],
)
def test_an_unclear_layout_is_refused(paths, message):
    with pytest.raises(RingpassError, match=message):
        index(paths)


def test_files_without_a_label_are_listed_with_the_reason():
    files = {"real/a.png": "1", "preview.png": "2", "real/notes.txt": None}
    left_out = build_manifest(files, IndexSettings())[1]
    assert left_out.to_numpy().tolist() == [
        ["preview.png", "in no class folder"],
        ["real/notes.txt", "not an image or video by its extension"],
    ]


def test_a_fake_shares_its_sources_group_and_split():
    manifest = index(pairs(30))
    assert manifest.groupby("group")["label"].agg(sorted).tolist() == [[0, 1]] * 30
    assert (manifest.groupby("group")["split"].nunique() == 1).all()
    assert manifest["split"].value_counts().to_dict() == {"train": 42, "test": 12, "val": 6}


@pytest.mark.parametrize(
    ("real", "fake", "others"),
    [
        ("real/v{}", "fake/v{}_fake", []),
        ("real/v{}", "fake/faceswap/v{}", []),
        ("real/youtube/v{}", "fake/v{}", []),
        ("real/v{}", "fake/fake_v{}", ["real/cover.png"]),
        ("ff/real/v{}", "ff/fake/v{}", ["ffhq/real/1.png"]),
        ("real/v{}", "fake/faceswap/other{}", []),
    ],
)
def test_the_frames_of_one_video_are_one_group(real, fake, others):
    videos = [folder.format(v) for folder in (real, fake) for v in range(5)]
    manifest = index([f"{video}/{frame}.png" for video in videos for frame in range(4)] + others)
    groups = manifest.drop(others)["group"]
    assert (groups.groupby(lambda path: path.rpartition("/")[0]).nunique() == 1).all()
    assert groups.nunique() == (10 if "other" in fake else 5)


def test_folders_below_the_fakes_alone_are_domains():
    manifest = index(
        [f"{folder}/{n}.png" for folder in ("real", "fake/sd", "fake/gan") for n in range(5)]
    )
    assert set(manifest["domain"]) == {"default", "sd", "gan"}
    assert manifest["group"].nunique() == 5


def test_the_layout_can_be_named():
    paths = [f"real/{folder}/{n}.png" for folder in "abc" for n in "12"]
    assert set(index(paths, layout="class-then-domain")["group"]) == {"1", "2"}
    assert set(index(paths[:4], layout="class-then-source")["group"]) == {"a", "b"}


def test_copies_of_a_file_stay_together():
    manifest = index(pairs(30), {f"real/{n:04}.mp4": "same" for n in range(0, 30, 3)})
    assert manifest[manifest["content"] == "same"]["group"].nunique() == 1


def test_given_splits_are_kept_and_a_missing_one_comes_from_train():
    manifest = index([f"{split}/{path}" for split in ("train", "test") for path in pairs(20)])
    assert set(manifest.filter(regex="^test", axis=0)["split"]) == {"test"}
    assert manifest["split"].value_counts().to_dict() == {"test": 40, "train": 36, "val": 4}


def test_each_split_has_both_classes_even_of_a_small_lopsided_set():
    manifest = index([f"real/r{n}.png" for n in range(3)] + [f"fake/f{n}.png" for n in range(90)])
    assert manifest.groupby("split")["label"].nunique().tolist() == [2, 2, 2]


def test_adding_a_group_moves_at_most_two_others():
    before, after = index(pairs(100)), index(pairs(101))
    assert before[before["split"] != after["split"][before.index]]["group"].nunique() <= 2


def test_folds_test_each_group_once_and_never_train_on_it():
    manifest = index(pairs(30))
    folds = fold_splits(manifest, 3, 0.2, 0)
    assert (sum(split == "test" for split in folds) == 1).all()
    for split in folds:
        assert split.value_counts().to_dict() == {"train": 32, "test": 20, "val": 8}
        assert (split.groupby(manifest["group"]).nunique() == 1).all()


def test_a_person_in_two_given_splits_is_one_group_once_they_are_set_aside():
    paths = [f"{s}/real/person{n}/{s}.png" for s in ("train", "test") for n in range(10)]
    people = [path.split("/")[2] for path in paths]
    dealt = index(paths, given_splits=False)["split"]
    for split in (dealt, *fold_splits(index(paths), 3, 0.2, 0)):
        assert split.nunique() == 3
        assert (split.groupby(people).nunique() == 1).all()


def test_only_changed_files_are_hashed_again(tmp_path, monkeypatch):
    data, notes, hashed = tmp_path / "data", tmp_path / "notes", []
    for n in range(3):
        save_image(data / f"{n}.png", texture(n))
    before = listing.list_folder(data, notes)
    monkeypatch.setattr(listing, "hash_file", lambda path: hashed.append(path.name) or "new")
    save_image(data / "1.png", texture(9))
    assert listing.list_folder(data, notes) == before | {"1.png": "new"}
    assert hashed == ["1.png"]
