import hashlib
import io
import json
import random
import shutil
import socket
import tarfile
import time
from types import SimpleNamespace

import pytest
from file_server import PAGE, FileServer, split_7z, zip_of

from ringpass import RingpassError
from ringpass.common.settings import validate
from ringpass.datasets import remote_zip
from ringpass.datasets.access import BY_HAND, OPEN, how_to_get
from ringpass.datasets.download import download
from ringpass.datasets.download_folder import DownloadFolder
from ringpass.datasets.listing import list_folder
from ringpass.datasets.manifest import build_manifest
from ringpass.datasets.open_sets import ARCHIVES
from ringpass.datasets.settings import IndexSettings
from ringpass.datasets.source_settings import SourceSettings
from ringpass.pipeline.job import run_stage
from ringpass.pipeline.new_study import create_study
from ringpass.pipeline.study import Study

SIZE = 4000
CATEGORY = 40 * SIZE
PARAMS = """\
version: 1
datasets:
  set: %s
images:
  pixels: {dataset: set}
train: {}
experiments:
  plain: {data: pixels}
"""


def media(*folders):
    """Files that do not compress, out of order within each folder, as in the real archives."""
    names = [
        f"{folder}/{label}/{n * 7 % 20}.png"
        for folder in folders
        for label in ("0_real", "1_fake")
        for n in range(20)
    ]
    return {name: random.Random(name).randbytes(SIZE) for name in names}


def below(files, *folders, strip=""):
    prefixes = tuple(f"{folder}/" for folder in folders)
    return {name.removeprefix(strip): files[name] for name in files if name.startswith(prefixes)}


def contents(folder):
    files = filter(lambda path: path.is_file(), folder.rglob("*"))
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


FILES = media("cats", "dogs")
FORENSYNTHS = media(
    *("train/car", "train/cat", "train/horse", "train/train", "val/car", "val/horse"),
    *("test/biggan", "test/progan/car", "test/stargan"),
)


@pytest.fixture(autouse=True)
def server(monkeypatch):
    """It stands in for every host, and holds a small ForenSynths."""
    with FileServer() as server:
        monkeypatch.setenv("HF_ENDPOINT", f"{server.url}/")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(time, "sleep", lambda seconds: None)
        monkeypatch.setattr(remote_zip, "_GAP", SIZE * 2)
        for name, archives in ARCHIVES.items():
            local = [a._replace(url=f"{server.url}/{name}{n}") for n, a in enumerate(archives)]
            monkeypatch.setitem(ARCHIVES, name, local)
        train, val, test = (
            zip_of(below(FORENSYNTHS, top, strip=f"{top}/")) for top in ("train", "val", "test")
        )
        server.files = {f"progan_train.7z.00{n}": v for n, v in enumerate(split_7z(train, 7), 1)}
        server.files |= {"progan_val.zip": val, "CNN_synth_testset.zip": test}
        yield server
        server.shutdown()


@pytest.fixture
def stage(tmp_path, server):
    """Run the download stage for a dataset with these settings; give its folder of files."""
    (tmp_path / ".git").mkdir()  # spares the first commit
    create_study(tmp_path, "demo", None)

    def run(**source):
        server.requests.clear()
        (tmp_path / "params.yaml").write_text(PARAMS % json.dumps(source))
        study = Study(tmp_path)
        run_stage(study, "download@set", 1)
        return study.source_folder("set")

    return run


@pytest.fixture
def refusal(stage, tmp_path):
    def run(**source):
        with pytest.raises(RingpassError) as raised:
            stage(**source)
        assert not (tmp_path / "results/sources/set").exists()
        assert "\n" not in str(raised.value)
        return str(raised.value)

    return run


@pytest.fixture
def offer(server):
    """Put an archive on the server; give the settings that fetch it."""

    def put(data):
        server.files["set"] = data
        return {"url": f"{server.url}/set", "sha256": hashlib.sha256(data).hexdigest().upper()}

    return put


def tar_of(files, mode="w", links=None):
    with tarfile.open(fileobj=(data := io.BytesIO()), mode=mode) as tarred:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            tarred.addfile(member, io.BytesIO(content))
        for name, target in (links or {}).items():
            member = tarfile.TarInfo(name)
            member.type, member.linkname = tarfile.SYMTYPE, target
            tarred.addfile(member)
    return data.getvalue()


def in_turn(*faults):
    """One for each request for more than a file's head."""
    pending = iter(faults)
    return lambda name, start, stop: next(pending, None) if stop - start > 512 else None


@pytest.mark.parametrize("pack", [zip_of, lambda files: tar_of(files, "w:gz")], ids=["zip", "tar"])
@pytest.mark.parametrize(("has_ranges", "tells_size"), [(1, 1), (0, 1), (0, 0)])
def test_an_archive_is_fetched_and_unpacked(stage, server, offer, pack, has_ranges, tells_size):
    server.has_ranges, server.tells_size = has_ranges, tells_size
    assert contents(stage(**offer(pack(FILES)))) == FILES


def test_passing_faults_cost_no_byte_twice(stage, server, offer):
    source = offer(data := zip_of(FILES))
    server.fault = in_turn(503, 429, *[("cut", 20_000 * n) for n in range(1, 10)])
    assert contents(stage(**source)) == FILES
    assert len(server.requests) > 9
    assert server.sent < len(data) + 1000


@pytest.mark.parametrize("has_ranges", [True, False])
def test_a_cut_archive_is_resumed_by_the_next_run(stage, refusal, server, offer, has_ranges):
    source, server.has_ranges = offer(data := zip_of(FILES)), has_ranges
    server.fault = lambda *_: ("cut", 200_000)
    assert "keeps breaking off at byte 200000" in refusal(**source)
    server.fault = in_turn()
    assert contents(stage(**source)) == FILES
    assert (server.sent < len(data) - 199_000) == has_ranges


def test_a_web_page_in_mid_transfer_does_not_spoil_the_resume(stage, refusal, server, offer):
    source, server.fault = offer(zip_of(FILES)), in_turn(("cut", 10), "page")
    assert "sent a web page" in refusal(**source)
    assert contents(stage(**source)) == FILES


@pytest.mark.parametrize(
    ("data", "fault", "message"),
    [
        (PAGE, None, "sent a web page"),
        (b"data", "page", "sent a web page"),
        (b"data", 404, "404 Not Found"),
        (b"data", 503, "503 Service Unavailable"),
        (b"data", None, "neither zip nor tar"),
        (tar_of(FILES, "w:gz")[:50_000], None, "cannot be unpacked"),
        (zip_of({}), None, "it is empty"),
    ],
    ids=range(7),
)
def test_a_bad_download_names_its_cause(refusal, server, offer, data, fault, message):
    server.fault = lambda *_: fault
    assert message in refusal(**offer(data))


def test_a_server_that_is_down_is_named(refusal):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        message = refusal(url=f"http://127.0.0.1:{deaf.getsockname()[1]}/set", sha256="0" * 64)
    assert "cannot be reached" in message
    assert "refused" in message


def test_bytes_with_the_wrong_hash_are_not_kept(stage, refusal, server, offer):
    source = offer(good := zip_of(FILES))
    server.files["set"] = bad = good[::-1]
    message = refusal(**source)
    assert f"has the sha256 {hashlib.sha256(bad).hexdigest()}, not" in message
    assert "second-hand" not in message
    server.files["set"] = good
    assert contents(stage(**source)) == FILES


@pytest.mark.parametrize("name", ["synthbuster", "universalfakedetect"])
def test_a_second_hand_hash_is_called_so(refusal, server, name):
    server.files[f"{name}0"] = zip_of(FILES)
    assert "that hash is second-hand" in refusal(builtin=name)


@pytest.mark.parametrize("pack", [zip_of, tar_of])
@pytest.mark.parametrize("name", ["a/../../escaped.png", "{}/escaped.png", "..\\escaped.png"])
def test_an_archive_cannot_write_outside_its_folder(refusal, offer, tmp_path, pack, name):
    assert "outside" in refusal(**offer(pack({name.format(tmp_path): b"x"})))
    assert not list(tmp_path.rglob("*escaped.png"))


def test_a_link_cannot_point_outside(refusal, offer):
    assert "outside" in refusal(**offer(tar_of({}, links={"real": "../.."})))


def test_a_mended_pattern_does_not_fetch_an_archive_again(stage, refusal, server, offer):
    source = offer(zip_of(FILES))
    assert "'cat' matches nothing; there is cats/0_real, " in refusal(**source, include=["cat"])
    inode = (stage(**source, include=["cats"]) / "dogs/0_real/0.png").stat().st_ino
    assert not server.requests
    assert (stage(**source) / "dogs/0_real/0.png").stat().st_ino == inode
    assert not server.requests


def test_another_archive_replaces_the_last(stage, offer):
    stage(**offer(zip_of(FILES)))
    other = {"cats/0_real/0.png": bytes(SIZE)}
    assert contents(stage(**offer(zip_of(other)))) == other


def test_synthbuster_fetches_each_archive_when_it_is_first_wanted(stage, refusal, server):
    parts = [{"synthbuster/dalle2/r0.png": b"fake"}, {"real_RAISE_1k/r0.png": b"real"}]
    archives = ARCHIVES["synthbuster"]
    for n, files in enumerate(parts):
        server.files[f"synthbuster{n}"] = data = zip_of(files)
        archives[n] = archives[n]._replace(digest=hashlib.md5(data).hexdigest())
    assert "synthbuster/dalle3" in refusal(builtin="synthbuster", include=["synthbuster/dalle4"])
    assert not server.requests
    assert contents(stage(builtin="synthbuster", include=["real_*"])) == parts[1]
    assert contents(stage(builtin="synthbuster")) == parts[0] | parts[1]
    assert {name for name, _ in server.requests} == {"synthbuster0"}


@pytest.mark.parametrize("kind", ["archive", "members", "inflated"])
def test_a_full_disk_is_noticed_first(refusal, server, offer, monkeypatch, tmp_path, kind):
    source = {
        "archive": lambda: offer(zip_of(FILES)),
        "members": lambda: {"builtin": "forensynths", "include": ["train/c*", "val"]},
        "inflated": lambda: offer(zip_of({"real/0.png": bytes(1_000_000)})),
    }[kind]()
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=500_000))
    assert "has 500kB free" in refusal(**source)
    assert server.sent < 30_000
    assert not list(tmp_path.rglob("*.png"))


@pytest.mark.parametrize(
    ("patterns", "folders", "val_is_read"),
    [
        ({}, ["train", "val", "test"], True),
        (
            {"include": ["train/car", "train/horse", "test/progan"]},
            ["train/car", "train/horse", "test/progan"],
            False,
        ),
        ({"include": ["*/car"]}, ["train/car", "val/car", "test/progan/car"], True),
        (
            {"exclude": ["val", "train/ca?", "test/*gan"]},
            ["train/horse", "train/train"],
            False,
        ),
    ],
)
def test_forensynths_fetches_only_what_is_selected(stage, server, patterns, folders, val_is_read):
    wanted = below(FORENSYNTHS, *folders)
    assert contents(stage(builtin="forensynths", **patterns)) == wanted
    assert server.sent < len(wanted) * SIZE * 1.02 + 30_000
    assert any(name == "progan_val.zip" for name, _ in server.requests) == val_is_read
    assert len(server.requests) < 45  # of which 18 find the volumes


def test_scattered_members_share_a_request(stage, server):
    files = stage(builtin="forensynths", include=["val/*[02468].png"])
    assert contents(files) == {
        n: d for n, d in below(FORENSYNTHS, "val").items() if n[-5] in "02468"
    }
    assert len(server.requests) < 10


def test_a_zip64_within_the_7z_is_read(stage, server, monkeypatch):
    """The real one is far past 4 GB and 65,535 members."""
    with monkeypatch.context() as patch:
        patch.setattr("zipfile.ZIP64_LIMIT", 10_000)
        inner = zip_of(below(FORENSYNTHS, "train", strip="train/"))
    assert b"PK\x06\x06" in inner[-100:]
    server.files |= {f"progan_train.7z.00{n}": v for n, v in enumerate(split_7z(inner, 7), 1)}
    files = stage(builtin="forensynths", include=["train/horse"])
    assert contents(files) == below(FORENSYNTHS, "train/horse")


def test_an_added_category_is_all_that_is_fetched(stage, server):
    files = stage(builtin="forensynths", include=["train/car", "train/cat"])
    inode = (files / "train/car/0_real/0.png").stat().st_ino
    (files / "train/car/0_real/1.png").write_bytes(bytes(SIZE))  # only its CRC gives it away
    stage(builtin="forensynths", include=["train/car", "train/horse"])
    assert contents(files) == below(FORENSYNTHS, "train/car", "train/horse")
    assert (files / "train/car/0_real/0.png").stat().st_ino == inode
    assert server.sent < 1.2 * CATEGORY


def test_an_upgrade_needs_no_server(stage, server, monkeypatch, capsys):
    stage(builtin="forensynths", include=["val"])
    monkeypatch.setattr("ringpass.pipeline.study.code_digest", lambda module: "newer")
    assert contents(stage(builtin="forensynths", include=["val"])) == below(FORENSYNTHS, "val")
    assert capsys.readouterr().err.count("running download@set") == 2
    assert not server.requests


@pytest.mark.parametrize("include", [["train"], ["train/*"]], ids=["same key", "other key"])
def test_members_that_arrived_outlive_a_failed_run(stage, refusal, server, include):
    server.fault = lambda name, start, stop: ("cut", 30_000) if name.endswith("6") else None
    assert "7z.006 keeps breaking off" in refusal(builtin="forensynths", include=["train"])
    server.fault = in_turn(None, ("cut", 50_000))
    assert contents(stage(builtin="forensynths", include=include)) == below(FORENSYNTHS, "train")
    assert server.sent < 1.2 * CATEGORY


def flip(data):
    return data[:2000] + bytes([data[2000] ^ 1]) + data[2001:]


@pytest.mark.parametrize(
    ("volume", "change", "message"),
    [
        (4, None, "progan_train.7z.004 cannot be downloaded: 404"),
        (4, lambda data: data[:-1], "one is missing or cut short"),
        (4, lambda data: PAGE, "progan_train.7z.004 sent a web page"),
        (1, flip, "Bad CRC-32 for file 'car/0_real/0.png'"),
        (7, lambda data: bytes(len(data)), "cannot be unpacked"),
    ],
)
def test_a_bad_volume_names_its_cause(refusal, server, tmp_path, volume, change, message):
    data = server.files.pop(name := f"progan_train.7z.00{volume}")
    server.files |= {name: change(data)} if change else {}
    assert message in refusal(builtin="forensynths", include=["train"])
    assert not list(tmp_path.rglob("*.png*"))


def test_a_mirror_without_ranges_is_refused(refusal, server):
    server.has_ranges = False
    assert "not served in ranges" in refusal(builtin="forensynths")


@pytest.mark.parametrize(
    ("patterns", "message"),
    [
        ({"include": ["car"]}, "include: 'car' matches nothing; there is test, train, val"),
        ({"include": ["val", "train/cars"]}, "there is train/car, train/cat, train/horse, train/t"),
        ({"exclude": ["test/gan"]}, "exclude: 'test/gan' matches nothing; there is test/biggan, "),
        ({"include": ["val/car"], "exclude": ["*/car"]}, "exclude leaves nothing"),
    ],
)
def test_a_pattern_that_matches_nothing_says_what_there_is(refusal, server, patterns, message):
    assert message in refusal(builtin="forensynths", **patterns)
    assert server.sent < CATEGORY


@pytest.mark.parametrize("name", BY_HAND)
def test_a_gated_set_says_where_to_ask(name):
    with pytest.raises(RingpassError, match=r"set\.builtin: .* https://.*\.path to the unpacked"):
        validate(SourceSettings, {"builtin": name}, "datasets.set")


def test_advice_names_the_setting_and_only_known_sets():
    assert all("datasets.x.path" in how_to_get(name, "datasets.x") for name in (*BY_HAND, *OPEN))
    assert how_to_get("auto", "datasets.x") is None
    with pytest.raises(RingpassError, match="did you mean forensynths"):
        validate(SourceSettings, {"builtin": "forensynth"})


@pytest.mark.network
def test_the_demos_faces_download_and_one_person_is_one_group(tmp_path, monkeypatch):
    monkeypatch.undo()  # pip needs the user's own proxy settings
    download(SourceSettings(builtin="demo-faces"), folder := DownloadFolder(tmp_path, tmp_path))
    manifest, _ = build_manifest(list_folder(folder.files), IndexSettings())
    assert sorted(manifest["group"].value_counts()) == [1] * 8 + [4]
