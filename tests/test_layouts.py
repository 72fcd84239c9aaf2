import hashlib
import json
import shutil
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import official_trees
import pandas as pd
import pytest

from ringpass import RingpassError
from ringpass.datasets.layouts import LAYOUTS, Layout
from ringpass.datasets.listing import list_folder
from ringpass.datasets.manifest import MISSING, build_manifest
from ringpass.datasets.readers import faceforensics
from ringpass.datasets.readers.tree import Entry
from ringpass.datasets.settings import IndexSettings
from ringpass.pipeline.job import run_stage
from ringpass.pipeline.new_study import create_study
from ringpass.pipeline.study import Study

PAIRS = {
    "train": [["000", "003"], ["001", "870"]],
    "val": [["004", "982"]],
    "test": [["012", "026"]],
}
FF_SPLITS = {f"splits/{split}.json": json.dumps(pairs) for split, pairs in PAIRS.items()}
CELEB_LIST = "List_of_testing_videos.txt"


def files(*paths):
    return dict.fromkeys(paths)


def classes(*folders, names=("0_real", "1_fake"), count=2):
    return files(*(f"{f}/{name}/{n}.png" for f in folders for name in names for n in range(count)))


def ff_videos(level="c23"):
    links = [link for pairs in PAIRS.values() for a, b in pairs for link in ((a, b), (b, a))]
    return files(
        *(f"original_sequences/youtube/{level}/videos/{a}.mp4" for a, _ in links),
        *(f"manipulated_sequences/Deepfakes/{level}/videos/{a}_{b}.mp4" for a, b in links),
    )


def dfdc_part(n, originals=3):
    videos = {}
    for name in (f"p{n}v{v}" for v in range(originals)):
        videos[f"{name}.mp4"] = {"label": "REAL", "split": "train", "original": None}
        videos[f"{name}x.mp4"] = {"label": "FAKE", "split": "train", "original": f"{name}.mp4"}
    return under(f"dfdc_train_part_{n}", files(*videos) | {"metadata.json": json.dumps(videos)})


def under(folder, tree):
    return {f"{folder}/{path}": text for path, text in tree.items()}


def without(tree, *words):
    return {path: text for path, text in tree.items() if not any(word in path for word in words)}


TREES = {
    "faceforensics": ff_videos() | FF_SPLITS,
    "celeb-df": files(
        *(f"Celeb-real/id{n}_0000.mp4" for n in range(4)),
        *(f"Celeb-synthesis/id{n}_id9_0000.mp4" for n in range(4)),
        "YouTube-real/00170.mp4",
    )
    | {CELEB_LIST: "1 YouTube-real/00170.mp4\n0 Celeb-synthesis/id0_id9_0000.mp4\n"},
    "dfdc": dfdc_part(0)
    | files("test/aaaaaaaaaa.mp4", "test/bbbbbbbbbb.mp4")
    | {"test/labels.csv": "filename,label\naaaaaaaaaa.mp4,1\nbbbbbbbbbb.mp4,0\n"},
    "forensynths": classes(
        "train/car",
        "train/train",
        "val/train",
        "test/progan/train",
        "test/stylegan2/cat",
        "test/san",
    ),
    "genimage": classes(
        "ADM/imagenet_ai_0508_adm/train",
        "ADM/imagenet_ai_0508_adm/val",
        "Stable Diffusion V1.4/val",
        names=("nature", "ai"),
    ),
    "universalfakedetect": classes("imagenet", "laion", names=["0_real"])
    | classes("guided", "ldm_200", "dalle", names=["1_fake"]),
    "synthbuster": files(*(f"{f}/r000da54ft.png" for f in ("dalle2", "glide", "real_RAISE_1k"))),
    "csv": files("a.png", "b.png") | {"mine.csv": "path,label\na.png,real\nb.png,fake\n"},
}


@pytest.fixture(autouse=True)
def host(tmp_path, monkeypatch):
    """The folder that a server on loopback serves, in place of the owners' repository."""
    folder = tmp_path / "host"
    handler = partial(SimpleHTTPRequestHandler, directory=folder)
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/splits"
        hashes = {s: hashlib.sha256(json.dumps(p).encode()).hexdigest() for s, p in PAIRS.items()}
        monkeypatch.setattr(faceforensics, "SPLITS_URL", url)
        monkeypatch.setattr(faceforensics, "SPLITS_SHA256", hashes)
        monkeypatch.setattr("pooch.os_cache", lambda name: tmp_path / "cache" / name)
        yield folder
        server.shutdown()


def write(root, tree):
    """Nothing is decoded, so a media file holds only its own path."""
    for path, text in tree.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        text = path if text is None else text
        (root / path).write_bytes(text if isinstance(text, bytes) else text.encode())
    return root


@pytest.fixture
def index(tmp_path):
    def run(tree, at="", **settings):
        shutil.rmtree(tmp_path / "data", ignore_errors=True)
        root, settings = write(tmp_path / "data", tree) / at, IndexSettings(**settings)
        manifest, left_out = build_manifest(list_folder(root, None, settings), settings, root)
        assert (manifest.groupby("group")["split"].nunique() == 1).all()
        return manifest.set_index("path"), dict(left_out.to_numpy())

    return run


def distinct(manifest, *columns):
    return set(manifest[list(columns)].itertuples(index=False, name=None))


@pytest.mark.parametrize("layout", TREES)
def test_each_dataset_is_recognised_and_read_whole_under_any_wrapping(index, layout):
    named, left_out = index(TREES[layout], layout=layout)
    assert not left_out
    assert set(named["label"]) == {0, 1}
    columns = ["label", "split", "group", "domain", "reals"]
    for tree in (TREES[layout], under("ai/unzipped", TREES[layout])):
        found, _ = index(tree)
        assert found.attrs["layout"] == layout
        assert found[columns].to_numpy().tolist() == named[columns].to_numpy().tolist()


@pytest.mark.parametrize("layout", TREES)
def test_a_named_layout_refuses_another_dataset(index, layout):
    with pytest.raises(RingpassError, match=r"found no media in|holds no CSV"):
        index(files("cats/a.png"), layout=layout)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (TREES["faceforensics"], TREES["celeb-df"]),
        (TREES["forensynths"], TREES["universalfakedetect"]),
        (TREES["dfdc"], files("real/a.mp4")),
        (TREES["forensynths"], files("test/real/a.png")),
    ],
)
def test_two_datasets_in_one_folder_are_refused_until_one_is_chosen(index, first, second):
    both = under("one", first) | under("two", second)
    with pytest.raises(RingpassError, match=r"more than one dataset.*in one.*in two"):
        index(both)
    assert index(both, include=["one"])[0].index.str.startswith("one/").all()


@pytest.mark.parametrize(
    "tree",
    [
        classes("train/stylegan2", "val/stylegan2", "test/stylegan2", "test/cyclegan"),
        classes("cat", "dog"),
        classes(
            *(f"{split}/{pet}" for split in ("train", "val", "test") for pet in ("cat", "dog"))
        ),
        classes("stylegan2/faces", "stylegan2/rooms"),
        classes("biggan", "stargan", "sdxl"),
        classes("train", "val", names=("nature", "ai")),
        classes("train/imagenet", names=["0_real"]) | classes("train/dalle", names=["1_fake"]),
        files("real/a.png", "fake/dalle2/a.png", "fake/glide/a.png"),
        files("real/Celeb-real/id0_0000.mp4", "fake/Celeb-synthesis/id0_id1_0000.mp4"),
        files("real/a.png", "fake/b.png") | {"scores.csv": "path,p_fake", "metadata.json": "{"},
        classes("train", "test") | {"train.csv": "path,label", "test.csv": "path,label"},
    ],
)
def test_plain_folders_that_share_names_with_a_dataset_stay_plain(index, tree):
    assert index(tree)[0].attrs["layout"] == "class-folders"


def test_one_line_in_the_table_adds_a_layout(index, monkeypatch):
    def read(tree):
        return [Entry(path, int("gen" in path), "test", path, "new") for path in tree.media]

    monkeypatch.setitem(LAYOUTS, "new", Layout(read, lambda tree: list(tree.folders)))
    assert list(index(files("cam/a.png", "gen/a.png"))[0]["label"]) == [0, 1]


def test_faceforensics_keeps_a_pair_and_its_fakes_in_their_official_split(index):
    manifest, _ = index(TREES["faceforensics"])
    test = manifest[manifest["split"] == "test"]
    assert [path.rpartition("/")[2] for path in test.index] == [
        "012_026.mp4", "026_012.mp4", "012.mp4", "026.mp4",
    ]  # fmt: skip
    assert list(manifest["group"].value_counts()) == [4] * 4
    assert distinct(manifest, "label", "domain", "reals") == {
        (0, "youtube", ""),
        (1, "Deepfakes", ""),
    }


def test_faceforensics_names_the_compression_only_where_several_are_selected(index):
    tree = ff_videos("raw") | ff_videos("c40") | FF_SPLITS
    manifest, _ = index(tree)
    assert distinct(manifest[manifest["label"] == 1], "domain", "reals") == {
        ("Deepfakes/raw", "youtube/raw"),
        ("Deepfakes/c40", "youtube/c40"),
    }
    assert manifest["group"].nunique() == 4
    manifest, left_out = index(tree, include=["*/c40"])
    assert set(manifest["domain"]) == {"Deepfakes", "youtube"}
    assert not left_out


def test_faceforensics_keeps_out_masks_dfd_and_what_no_split_lists(index):
    strays = {
        "manipulated_sequences/Deepfakes/masks/videos/000_003.mp4": "mask",
        "manipulated_sequences/Deepfakes/c23/masks/000_003/0.png": "mask",
        "manipulated_sequences/DeepFakeDetection/c23/videos/01_02__hug__ABCDEFGH.mp4": "DFD",
        "original_sequences/actors/c23/videos/01__hug.mp4": "DFD",
        "original_sequences/youtube/c23/images/000/0001.png": "beside videos",
        "original_sequences/youtube/c23/videos/555.mp4": "no one split",
        "manipulated_sequences/Deepfakes/c23/videos/000_012.mp4": "no one split",
    }
    manifest, left_out = index(TREES["faceforensics"] | files(*strays))
    assert set(manifest.index) == set(ff_videos())
    assert all(word in left_out[path] for path, word in strays.items())


def test_faceforensics_frames_are_read_where_there_are_no_videos(index):
    frames = [p.replace("videos", "images").replace(".mp4", "/0.png") for p in ff_videos()]
    manifest, left_out = index(files(*frames) | FF_SPLITS)
    assert manifest["split"].value_counts().to_dict() == {"train": 8, "val": 4, "test": 4}
    assert not left_out


def test_faceforensics_fetches_absent_splits_once(index, host):
    write(host, FF_SPLITS)
    expected, _ = index(TREES["faceforensics"])
    assert index(ff_videos())[0].equals(expected)
    shutil.rmtree(host)
    assert index(ff_videos())[0].equals(expected)


@pytest.mark.parametrize(
    ("served", "cause"), [({}, "404"), (files(*FF_SPLITS), "not the official")]
)
def test_faceforensics_never_makes_up_its_splits(index, host, served, cause):
    write(host, served)
    with pytest.raises(RingpassError, match=f"{cause}.*ondyari/FaceForensics.*folder named splits"):
        index(ff_videos())


def test_faceforensics_pairs_come_from_the_names_when_splits_are_dealt(index):
    assert list(index(ff_videos(), given_splits=False)[0]["group"].value_counts()) == [4] * 4


@pytest.mark.parametrize(
    ("layout", "path", "text", "message"),
    [
        ("faceforensics", "splits/val.json", "<html>", "val.json, line 1: is not JSON"),
        ("faceforensics", "splits/val.json", "[[4, 982]]", "is not a pair"),
        ("faceforensics", "splits/val.json", '[["000", "982"]]', "000 is in both train"),
        ("celeb-df", CELEB_LIST, "\n0 YouTube-real/00170.mp4", "line 2: .* is real, .* as 1"),
        ("celeb-df", CELEB_LIST, "00170.mp4", "line 1: '00170.mp4' is not like"),
        ("celeb-df", CELEB_LIST, "\n", "is empty"),
        ("celeb-df", "v1/Celeb-real/id0_0000.mp4", None, "each hold a Celeb-DF"),
        ("dfdc", "dfdc_train_part_0/metadata.json", '{"a.mp4": {}}', 'a.mp4 has no "label"'),
    ],
)
def test_a_bad_list_is_named_with_its_fault(index, layout, path, text, message):
    with pytest.raises(RingpassError, match=message):
        index(TREES[layout] | {path: text})


@pytest.mark.parametrize(
    ("layout", "lost"),
    [
        ("faceforensics", "manipulated_sequences/Deepfakes/c23/videos/026_012.mp4"),
        ("celeb-df", "YouTube-real/00170.mp4"),
        ("dfdc", "dfdc_train_part_0/p0v1.mp4"),
        ("dfdc", "test/aaaaaaaaaa.mp4"),
        ("csv", "b.png"),
    ],
)
def test_a_listed_file_is_missing_unless_it_was_left_out_on_purpose(index, layout, lost):
    assert index(without(TREES[layout], lost))[1] == {lost: MISSING}
    assert not index(TREES[layout], exclude=[lost])[1]


def test_training_videos_do_not_stand_in_for_a_missing_test_list(index):
    tree = without(TREES["faceforensics"], "012", "026")
    assert set(index(tree)[0]["split"]) == {"train", "val"}
    assert not index(tree, splits=["train"])[1]


def test_celeb_df_tests_on_its_list_where_1_is_real(index):
    manifest, left_out = index(TREES["celeb-df"], splits=["test"])
    assert manifest["label"].to_dict() == {
        "Celeb-synthesis/id0_id9_0000.mp4": 1,
        "YouTube-real/00170.mp4": 0,
    }
    assert not left_out
    assert "val" in set(index(TREES["celeb-df"])[0]["split"])


def test_celeb_df_needs_its_list_unless_splits_are_dealt_by_person(index):
    tree = without(TREES["celeb-df"], CELEB_LIST)
    with pytest.raises(RingpassError, match=f"{CELEB_LIST} is missing"):
        index(tree)
    groups = index(tree, given_splits=False)[0]["group"]
    assert groups["Celeb-synthesis/id0_id9_0000.mp4"] == groups["Celeb-real/id0_0000.mp4"]
    assert groups.nunique() == 5


def test_dfdc_groups_a_fake_with_its_original_and_tests_on_labels_csv(index):
    extras = {"test/metadata.json": '{"aaaaaaaaaa.mp4": {"is_fake": 1}}', "metadata.json": "[]"}
    manifest, left_out = index(TREES["dfdc"] | extras | files("test_videos/c.mp4"))
    test, rest = (manifest[(manifest["split"] == "test") == is_test] for is_test in (True, False))
    assert test["label"].to_dict() == {"test/aaaaaaaaaa.mp4": 1, "test/bbbbbbbbbb.mp4": 0}
    assert list(rest["label"]) == [0, 1] * 3
    assert list(rest["group"]) == ["p0v0", "p0v0", "p0v1", "p0v1", "p0v2", "p0v2"]
    assert set(left_out) == {*extras, "test_videos/c.mp4"}


@pytest.mark.parametrize("folder", ["dfdc_train_part_0", "test"])
def test_one_dfdc_folder_is_known_by_its_list(index, folder):
    assert index(TREES["dfdc"], at=folder)[0].attrs["layout"] == "dfdc"


def test_dfdc_deals_whole_parts_where_there_are_enough(index):
    manifest, _ = index({path: text for n in range(10) for path, text in dfdc_part(n).items()})
    assert (manifest["group"] == [path.partition("/")[0] for path in manifest.index]).all()


@pytest.mark.parametrize(
    ("folder", "at", "split", "domain"),
    [
        ("train/horse", "", "train", "progan/horse"),
        ("train/train", "", "train", "progan/train"),
        ("val/train", "", "val", "progan/train"),
        ("val/train", "val", "val", "progan/train"),
        ("train/progan/cat", "", "train", "progan/cat"),
        ("progan_val/cat", "", "val", "progan/cat"),
        ("test/progan/train", "test", "test", "progan/train"),
        ("test/stylegan2/cat", "test/stylegan2", "test", "stylegan2/cat"),
        ("test/CNN_synth_testset/biggan", "", "test", "biggan"),
        ("test/ForenSynths/train/car", "", "train", "progan/car"),
        ("test/sdxl", "", "test", "sdxl"),
    ],
)
def test_forensynths_names_the_domains_of_any_part(index, folder, at, split, domain):
    manifest, _ = index(classes(folder, count=1), at, layout="forensynths")
    assert distinct(manifest, "split", "domain") == {(split, domain)}


def test_the_forensynths_test_zip_is_all_test_under_any_name(index):
    manifest, _ = index(classes("progan/train", "progan/car", "biggan", count=9))
    assert set(manifest["split"]) == {"test"}
    assert manifest["group"].value_counts().max() == 2


def test_dealing_afresh_keeps_copies_and_sources_together(index):
    copies = {f"test/stylegan2/{name}/0_real/0.png": "same" for name in ("cat", "car")}
    tree = classes("train/car", "test/stylegan2/cat", "test/stylegan2/car", count=10) | copies
    manifest, _ = index(tree, layout="forensynths", include=["test/stylegan2"], given_splits=False)
    assert set(manifest["split"]) == {"train", "val", "test"}
    assert list(manifest["group"].value_counts()) == [4] + [2] * 18


def test_genimage_tests_on_val_and_ai_is_fake(index):
    manifest, _ = index(TREES["genimage"])
    assert (manifest["label"] == manifest.index.str.contains("/ai/")).all()
    assert ((manifest["split"] == "test") == manifest.index.str.contains("/val/")).all()
    assert distinct(manifest, "split", "domain") == {
        ("train", "adm"), ("val", "adm"), ("test", "adm"), ("test", "sdv4"),
    }  # fmt: skip


def test_universalfakedetect_names_the_reals_of_each_generator(index):
    manifest, _ = index(TREES["universalfakedetect"] | files("dalle/0_real/own.png"))
    assert set(manifest["split"]) == {"test"}
    assert manifest.attrs["layout"] == "universalfakedetect"
    assert distinct(manifest[manifest["label"] == 1], "domain", "reals") == {
        ("guided", "imagenet"), ("ldm_200", "laion"), ("dalle", ""),
    }  # fmt: skip


def test_synthbuster_groups_a_photograph_with_its_fakes(index):
    manifest, _ = index(TREES["synthbuster"])
    assert distinct(manifest, "label", "domain") == {(1, "dalle2"), (1, "glide"), (0, "raise")}
    assert distinct(manifest, "split", "group") == {("test", "r000da54ft")}


@pytest.mark.parametrize(
    "text",
    [
        "path,label\nx/a b.png,0\nx/é.png,1",
        "\ufeffLabel;File Name\r\nREAL;x\\a b.png\r\n;\r\nFake;x\\é.png\r\n",
        'My labels\n\nsep=\t\nid\tpath\tlabel\t\n1\t"./x/a b.png"\t0.0\t\n2\t x/é.png \t1.0',
        'path, label, note\nx/a b.png, real, "two\nlines"\npath,label,note\nx/é.png, fake',
        "path,label,split\nx/a b.png,0E+00,\nx/e\u0301.png,1.0e+00,",
        "path,label\n{root}/x/a b.png,0\nx/../x/é.png,1\nx/é.png,fake",
    ],
)
def test_a_csv_is_read_as_people_save_it(index, tmp_path, text):
    tree = files("x/a b.png", "x/é.png", "x/c.png") | {"l.csv": text.format(root=tmp_path / "data")}
    manifest, left_out = index(tree)
    assert manifest["label"].to_dict() == {"x/a b.png": 0, "x/é.png": 1}
    assert left_out == {"x/c.png": "not in the CSV file"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("path,label\na.png,0\n\nb.png,2", "row 4: the label '2'"),
        ("path,label\na.png,TRUE", "row 2: the label 'TRUE'"),
        ("path,label\n,1", "row 2: has no path"),
        ("path,label\na,1", "row 2: 'a' is not an image"),
        ("path,label\na,b.png,1", "row 2: has more cells"),
        ('path,label,note\na.png,0,"open\nb.png,1,', "row 2: .*quotes"),
        ("path,label\na.png,0\n./a.png,1", "row 3: says otherwise .* row 2"),
        ("path,label,split\na.png,0,train\nb.png,1,", "row 3: has no split"),
        ("path,label,split\na.png,0,holdout", "row 2: the split 'holdout'"),
        ("path,label,split,group\na.png,0,train,g\nb.png,1,test,g", "row 3: group 'g' is in test"),
        ("image,video,label\na.png,b.png,0", "image and video could each be the path"),
        ("a.png,0\nb.png,1", "no header row"),
        ("path,label\nc.png,0", "names no image or video that is there, such as c.png"),
        ("path,label\né.png,0".encode("cp1252"), "save it as UTF-8"),
    ],
)
def test_a_bad_csv_is_named_with_its_row_and_cause(index, text, message):
    with pytest.raises(RingpassError, match=message):
        index(files("a.png", "b.png") | {"l.csv": text})


def test_a_csv_may_correct_its_folders_but_not_reverse_their_digits(index):
    tree = files("real/a.png", "real/b.png", "fake/c.png")
    rows = "path,label\nreal/a.png,{}\nreal/b.png,1\nfake/c.png,{}"
    assert list(index(tree | {"l.csv": rows.format(0, 1)})[0]["label"]) == [1, 0, 1]
    with pytest.raises(RingpassError, match="row 2: 1 means fake, against the folder"):
        index(tree | {"l.csv": rows.format(1, 0)})


def test_a_csv_gives_split_group_and_domain(index):
    text = "path,label,split,group,domain\na.png,0,Testing,007,NA\nb.png,1,valid,08,"
    manifest, _ = index(files("a.png", "b.png") | {"l.csv": text})
    assert distinct(manifest, "split", "group", "domain") == {
        ("test", "007", "NA"), ("val", "08", "default"),
    }  # fmt: skip


def test_folders_fill_the_columns_that_a_csv_lacks(index):
    frames = [f"{s}/v{v}/{n}.png" for s in ("train", "test") for v in range(6) for n in range(3)]
    rows = "".join(f"\n{path},{int(path[-7]) % 2}" for path in frames)
    manifest, _ = index(files(*frames) | {"l.csv": f"path,label{rows}"})
    assert list(manifest["group"].value_counts()) == [3] * 12
    assert ((manifest["split"] == "test") == manifest.index.str.startswith("test")).all()


def test_one_of_several_csv_files_must_be_named(index):
    tree = TREES["csv"] | {"other.csv": "path,label\na.png,1"}
    with pytest.raises(RingpassError, match=r"mine.csv and other.csv .* `csv`"):
        index(tree)
    with pytest.raises(RingpassError, match=r"did you mean other\.csv"):
        index(tree, csv="othr.csv")
    assert index(tree, csv="other.csv")[0]["label"].to_dict() == {"a.png": 1}


def test_index_takes_a_csv_that_names_files_anywhere(tmp_path, cli):
    text = f"path,label\n{tmp_path}/far/a.png,real\n../far/b.png,fake\nc\u0327.png,1\nlost.png,0"
    write(tmp_path, files("far/a.png", "far/b.png", "my/ç.png", "my/d.png") | {"my/l.csv": text})
    error, said = cli("index", tmp_path / "my/l.csv", "--out", tmp_path / "m.parquet")
    assert not error
    assert all(words in said for words in ("layout: csv", "missing: 1 (lost.png)", "1 (d.png)"))
    assert pd.read_parquet(tmp_path / "m.parquet").set_index("path")["label"].to_dict() == {
        f"{tmp_path}/{path}": label
        for path, label in (("far/a.png", 0), ("far/b.png", 1), ("my/ç.png", 1))
    }


def test_files_that_an_unused_csv_names_stay_out(index, tmp_path):
    write(tmp_path, files("real/far.png"))
    tree = files("real/a.png") | {"l.csv": f"path,label\n{tmp_path}/real/far.png,0"}
    assert list(index(tree, layout="class-folders")[0].index) == ["real/a.png"]


def test_a_study_indexes_again_when_a_list_or_a_file_that_it_names_changes(tmp_path):
    def index_again(tree):
        write(tmp_path, tree)
        study = Study(tmp_path / "study")
        for name in ("download@source", "index@source"):
            run_stage(study, name, 1)
        return pd.read_parquet(study.output("index@source") / "manifest.parquet").iloc[0]

    write(tmp_path, files("far/a.png") | {"data/l.csv": "path,label\n../far/a.png,0"})
    create_study(tmp_path / "study", "images", tmp_path / "data")
    before = index_again({})
    assert (
        before["label"],
        index_again({"data/l.csv": "path,label\n../far/a.png,1"})["label"],
    ) == (0, 1)
    assert index_again({"far/a.png": "new"})["content"] != before["content"]


def test_settings_that_match_nothing_say_so(index, capsys):
    index(TREES["forensynths"], include=["train/car", "train/hrose"], exclude=["test/sann"])
    said = capsys.readouterr().err
    assert "include: 'train/hrose' matches nothing" in said
    assert "exclude: 'test/sann' matches nothing" in said
    with pytest.raises(RingpassError, match="match no image or video"):
        index(TREES["forensynths"], include=["train/hrose"])
    with pytest.raises(RingpassError, match="matches no file; there is only test"):
        index(TREES["synthbuster"], splits=["train"])


@pytest.mark.parametrize(
    ("layout", "count"), [("forensynths", 48), ("faceforensics", 40), ("celeb-df", 15)]
)
def test_the_tiny_trees_index_whole_and_hold_no_copies(tmp_path, layout, count):
    root = getattr(official_trees, layout.replace("-", "_"))(tmp_path / "data")
    manifest, left_out = build_manifest(list_folder(root), IndexSettings(), root)
    assert (manifest.attrs["layout"], manifest["content"].nunique()) == (layout, count)
    assert manifest.groupby("split")["label"].nunique().tolist() == [2, 2, 2]
    assert left_out.empty
