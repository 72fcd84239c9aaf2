import numpy as np
import pandas as pd
import pytest
from samples import portrait, save_image, save_video, scene

from ringpass.datasets.cache import Cache
from ringpass.faces.cropping import crop_faces, square_around
from ringpass.faces.settings import FaceSettings
from ringpass.faces.tracking import Tracker

SETTINGS = FaceSettings(frames=6, size=48, keep="all")


def test_boxes_are_in_source_pixels_however_much_the_search_shrinks_the_frame(tmp_path):
    path = save_image(tmp_path / "a.png", scene((300, 900), size=(1080, 1920), width=480))
    (row,) = crop_faces(path, SETTINGS).rows
    centre = (row["x0"] + row["x1"]) / 2, (row["y0"] + row["y1"]) / 2
    assert centre == pytest.approx((1145, 540), abs=30)
    assert 250 < row["y1"] - row["y0"] < 380


def test_two_faces_keep_their_tracks_though_one_comes_late(tmp_path):
    frames = [scene((0, 6 * t), *[(20, 200)] * (t > 2), size=(128, 320)) for t in range(6)]
    path = save_video(tmp_path / "a.mp4", frames)
    rows = pd.DataFrame(crop_faces(path, SETTINGS).rows)
    assert rows.groupby("track")["frame"].agg(list).tolist() == [[0, 1, 2, 3, 4, 5], [3, 4, 5]]


def test_the_main_face_is_not_lost_to_a_larger_one_in_a_single_frame(tmp_path):
    frames = [scene((0, 0), size=(160, 320)) for _ in range(4)]
    frames[1][:, 160:] = portrait(160)
    rows = crop_faces(save_video(tmp_path / "a.mp4", frames), FaceSettings(keep="main")).rows
    assert [row["x1"] < 100 for row in rows] == [True] * 4


def test_tracks_follow_position_not_order():
    tracker, left, right = Tracker(), np.array([0.0, 0, 40, 40]), np.array([200.0, 0, 240, 40])
    found = [
        tracker.link(boxes) for boxes in ([left, right], [], [right + 5, left + 5], [left + 500])
    ]
    assert found == [[0, 1], [], [1, 0], [2]]


def test_frames_without_a_face_give_no_crop(tmp_path):
    path = save_video(tmp_path / "a.mp4", [scene(), scene((8, 8)), scene()])
    assert [row["frame"] for row in crop_faces(path, SETTINGS).rows] == [1]


@pytest.mark.parametrize("size", [(128, 160), (1, 1), (8, 900), (21, 900)])
def test_a_faceless_picture_of_any_shape_is_no_face(tmp_path, size):
    assert (
        crop_faces(save_image(tmp_path / "a.png", scene(size=size)), SETTINGS).status == "no_face"
    )


@pytest.mark.parametrize(
    ("box", "square"),
    [
        ((40, 30, 60, 70), (24, 24, 52)),
        ((0, 0, 20, 40), (0, 0, 52)),
        ((100, 0, 200, 100), (100, 0, 100)),
    ],
)
def test_the_square_has_its_margin_and_stays_in_the_frame(box, square):
    assert square_around(np.array(box, float), 1.3, 200, 100) == square


def test_the_command_crops_alike_whatever_the_label_and_lists_the_rest(tmp_path, cli):
    frames = [scene((8, 8 * t)) for t in range(5)]
    save_video(tmp_path / "in/real/a.mp4", frames)
    save_video(tmp_path / "in/fake/a_fake.mkv", frames)
    save_image(tmp_path / "in/wall.png", scene())
    error, printed = cli("faces", tmp_path / "in", "--frames", 3, "--out", tmp_path / "out")
    assert error is None
    assert "no_face: 1" in printed
    table = pd.read_parquet(tmp_path / "out/faces.parquet")
    assert list(table)[:7] == ["path", "frame", "track", "x0", "y0", "x1", "y1"]
    assert list(table["frame"]) == [0, 2, 4] * 2
    crops = Cache(tmp_path / "out").read(table)
    assert crops.shape == (6, 299, 299, 3)
    assert (crops[:3] == crops[3:]).all()

    cli("faces", tmp_path / "in/wall.png", "--out", tmp_path / "out")
    assert pd.read_parquet(tmp_path / "out/faces.parquet").empty
    assert sum(shard.stat().st_size for shard in (tmp_path / "out").glob("*.bin")) == 0
