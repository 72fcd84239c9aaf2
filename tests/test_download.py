import hashlib
import io
import shutil
import tarfile
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest
from samples import texture_folder

from ringpass import RingpassError
from ringpass.datasets.download import download_archive, download_builtin
from ringpass.datasets.listing import list_folder
from ringpass.datasets.manifest import build_manifest
from ringpass.datasets.settings import IndexSettings


@pytest.fixture
def fetch(tmp_path):
    """Download a file of tmp_path, from a server on loopback, into tmp_path/out."""
    with HTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)
    ) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()

        def download(name, sha256=None):
            sha256 = sha256 or hashlib.sha256((tmp_path / name).read_bytes()).hexdigest()
            url = f"http://127.0.0.1:{server.server_port}/{name}"
            download_archive(url, sha256, tmp_path / "out", tmp_path / "scratch")

        yield download
        server.shutdown()


@pytest.mark.parametrize(("kind", "name"), [("zip", "set.zip"), ("gztar", "set.tar.gz")])
def test_an_archive_is_fetched_and_unpacked(tmp_path, fetch, kind, name):
    shutil.make_archive(tmp_path / "set", kind, texture_folder(tmp_path / "data", 2))
    fetch(name)
    assert list_folder(tmp_path / "out") == list_folder(tmp_path / "data")


@pytest.mark.parametrize(
    ("name", "sha256", "message"),
    [
        ("page", "0" * 64, "does not have the SHA-256"),
        ("gone", "0" * 64, "404"),
        ("page", None, "unpacked"),
    ],
)
def test_a_bad_download_names_its_cause(tmp_path, fetch, name, sha256, message):
    (tmp_path / "page").write_text("<html>Sign in</html>")
    with pytest.raises(RingpassError, match=message):
        fetch(name, sha256)
    assert not (tmp_path / "out").exists()


def test_an_archive_cannot_write_outside_its_folder(tmp_path, fetch):
    with tarfile.open(tmp_path / "set.tar", "w") as archive:
        archive.addfile(tarfile.TarInfo("../escaped.png"), io.BytesIO())
    with pytest.raises(RingpassError, match="outside"):
        fetch("set.tar")
    assert not (tmp_path / "escaped.png").exists()


@pytest.mark.network
def test_the_demos_faces_download_and_one_person_is_one_group(tmp_path):
    download_builtin("demo-faces", tmp_path)
    manifest, _ = build_manifest(list_folder(tmp_path), IndexSettings())
    assert sorted(manifest["group"].value_counts()) == [1] * 8 + [4]
