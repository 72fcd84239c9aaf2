import numpy as np
import pytest
from samples import crop_cache, save_image, save_video, texture, texture_folder

from ringpass.common.settings import Part
from ringpass.datasets import crops, packing
from ringpass.datasets.crop_settings import ImageSettings
from ringpass.datasets.crops import crop_images


@pytest.fixture
def data(tmp_path, monkeypatch):
    monkeypatch.setattr(packing, "SHARD_BYTES", 4 * 32 * 32 * 3)
    return texture_folder(tmp_path / "data")


@pytest.fixture
def decoded(monkeypatch):
    names, read = [], crops.read_frames
    monkeypatch.setattr(
        crops, "read_frames", lambda path, n: names.append(path.name) or read(path, n)
    )
    return names


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_rows_read_back_the_pixels_of_their_files(data, tmp_path):
    cache = crop_cache(data, tmp_path / "cache")
    assert 1 < cache.rows["shard"].nunique() < 12
    for row, pixels in zip(cache.rows.itertuples(), cache.read(cache.rows), strict=True):
        assert (pixels == texture(int(row.group), fake=row.label)).all()


def test_only_new_content_is_decoded_and_the_result_is_that_of_a_fresh_run(data, tmp_path, decoded):
    crop_cache(data, tmp_path / "old")
    save_image(data / "real/3.png", texture(99))
    (data / "real/4.png").rename(data / "real/renamed.png")
    (data / "real/5.png").unlink()
    decoded.clear()
    crop_cache(data, tmp_path / "new", previous=tmp_path / "old")
    assert decoded == ["3.png"]
    assert any(shard.stat().st_nlink == 2 for shard in (tmp_path / "new").glob("*.bin"))
    crop_cache(data, tmp_path / "fresh")
    assert contents(tmp_path / "new") == contents(tmp_path / "fresh")


def test_an_unreadable_file_is_tried_again(data, tmp_path):
    misnamed = save_video(data / "real/clip.mp4", [texture(0)]).rename(data / "real/clip.jpg")
    assert len(crop_cache(data, tmp_path / "old").rows) == 24
    misnamed.rename(data / "real/clip.mp4")
    assert len(crop_cache(data, tmp_path / "new", previous=tmp_path / "old").rows) == 25


def test_nothing_is_reused_under_another_recipe(data, tmp_path, decoded):
    crop_cache(data, tmp_path / "old")
    crop_cache(data, tmp_path / "new", previous=tmp_path / "old", recipe="changed")
    assert len(decoded) == 48


def test_a_stopped_run_keeps_its_finished_shards(data, tmp_path, decoded):
    cache = crop_cache(data, tmp_path / "cache")
    whole, lost = contents(cache.folder), cache.rows["shard"][0]
    (cache.folder / f"{lost}.parquet").unlink()
    decoded.clear()
    crop_cache(data, cache.folder)
    assert len(decoded) == (cache.rows["shard"] == lost).sum()
    assert contents(cache.folder) == whole


def test_an_unreadable_file_is_listed_by_class_and_has_no_row(data, tmp_path):
    (data / "fake/broken.png").write_text("no")
    cache = crop_cache(data, tmp_path / "cache")
    assert "unreadable, fake: 1 (fake/broken.png)" in packing.describe_outcomes(cache)
    assert (len(cache.files), len(cache.rows)) == (25, 24)


def test_tiles_and_centre_crops_keep_the_native_pixels(tmp_path):
    pixels = texture(0, size=100)
    path = save_image(tmp_path / "real/a.png", pixels)
    centre = crop_images(path, ImageSettings(size=32, fit="center")).arrays
    np.testing.assert_array_equal(centre, [pixels[34:66, 34:66]])
    tiles = Part(name="images", **ImageSettings(size=32, fit="tiles", max_tiles=2).model_dump())
    cache = crop_cache(tmp_path, tmp_path / "cache", tiles)
    np.testing.assert_array_equal(cache.read(cache.rows), [pixels[:32, :32], pixels[64:96, 64:96]])
