import numpy as np
import pandas as pd
import pytest
import torch
from facenet_pytorch import MTCNN
from samples import portrait, save_image, save_video, scene, texture

from ringpass.datasets.cache import Cache
from ringpass.faces import detection
from ringpass.faces.cropping import crop_faces, square_around
from ringpass.faces.networks import run_network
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
    assert [row["x1"] < 100 for row in rows if row["main"]] == [True] * 4
    assert len(rows) == 5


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


@pytest.mark.parametrize("width", [40, 96])  # the smaller face is about an eighth of the height
def test_a_face_in_one_frame_between_two_full_searches_is_found(tmp_path, width):
    frames = [scene((0, t), size=(200, 320)) for t in range(12)]
    frames[5][100 : 100 + width, 200 : 200 + width] = portrait(width)
    path = save_video(tmp_path / "a.mp4", frames)
    rows = pd.DataFrame(crop_faces(path, FaceSettings(size=48, keep="all")).rows)
    assert rows.groupby("track")["frame"].agg(list).tolist() == [list(range(12)), [5]]


def test_a_face_is_followed_across_a_cut_and_dropped_when_it_leaves(tmp_path):
    places = [[(0, 0)]] * 3 + [[(30, 220)]] * 3 + [[]] * 3
    path = save_video(tmp_path / "a.mp4", [scene(*at, size=(128, 320)) for at in places])
    rows = crop_faces(path, FaceSettings(size=48, keep="all")).rows
    assert [(row["frame"], row["x0"] > 200) for row in rows] == [(n, n > 2) for n in range(6)]


def test_a_still_scene_is_searched_only_now_and_then(tmp_path, monkeypatch):
    searches, propose = [], detection.propose
    monkeypatch.setattr(detection, "propose", lambda *a: searches.append(a) or propose(*a))
    path = save_video(tmp_path / "a.mp4", [scene((8, 8))] * 32)
    assert len(crop_faces(path, FaceSettings(size=48)).rows) == 32
    assert len(searches) == 2


def test_boxes_and_landmarks_are_those_of_the_librarys_cascade():
    pixels = scene((40, 100), size=(300, 400), width=200)
    boxes, _, points = MTCNN().detect(pixels, landmarks=True)
    (face,) = detection.FaceFinder(0.07, 0.9).find(pixels)
    np.testing.assert_allclose(face.box, boxes[0].astype(float), atol=8)
    np.testing.assert_allclose(face.landmarks, points[0].astype(float), atol=5)


@pytest.mark.parametrize(("name", "size"), [("pnet", 37), ("rnet", 24), ("onet", 48)])
def test_each_network_gives_what_the_librarys_does(name, size):
    pictures = np.stack([portrait(size), texture(0, size=size)])
    with torch.no_grad():
        inputs = (torch.tensor(pictures).permute(0, 3, 1, 2) - 127.5) / 128
        *places, chances = getattr(MTCNN(), name)(inputs)
    expected = torch.cat([chances[:, 1:], *places], 1)
    np.testing.assert_allclose(run_network(name, pictures), expected, atol=1e-5)
