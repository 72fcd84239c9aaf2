import struct

import av
import numpy as np
import pytest
from PIL import Image
from samples import portrait, save_image, save_video, scene, texture

from ringpass.common.errors import UnreadableError
from ringpass.media import packets
from ringpass.media.frames import read_frames
from ringpass.media.kinds import walk
from ringpass.media.pixels import resize
from ringpass.media.video import spread


def read(path, wanted=1):
    return list(read_frames(path, wanted)[0])


def counting_frames(count):
    return [np.full((32, 32, 3), 20 + 4 * n, np.uint8) for n in range(count)]


@pytest.mark.parametrize(
    ("name", "codec"),
    [("a.mp4", "libx264"), ("a.AVI", "mpeg4"), ("a:b é.mkv", "libx264"), ("a.ts", "libx264")],
)
def test_frames_are_spread_over_the_whole_clip_with_exact_indices(tmp_path, name, codec):
    frames = read(save_video(tmp_path / name, counting_frames(50), codec), 8)
    assert [index for index, _ in frames] == [0, 7, 14, 21, 28, 35, 42, 49]
    assert all(abs(pixels.mean() - (20 + 4 * index)) < 2 for index, pixels in frames)


def test_a_short_clip_gives_each_frame_once(tmp_path):
    frames = read(save_video(tmp_path / "a.mp4", counting_frames(3)), 32)
    assert [index for index, _ in frames] == [0, 1, 2]


@pytest.mark.parametrize("turns", range(4))
@pytest.mark.parametrize("mirrored", [False, True])
def test_a_clip_is_read_as_a_player_shows_it(tmp_path, turns, mirrored):
    upright = scene((0, 0))
    stored = np.rot90(upright[:, ::-1] if mirrored else upright, -turns)
    path = save_video(
        tmp_path / "a.mp4",
        [stored],
        prepare=lambda stream: stream.set_display_rotation(90 * turns, hflip=mirrored),
    )
    assert np.abs(read(path)[0][1].astype(int) - upright).mean() < 4


def test_wide_pixels_are_made_square(tmp_path):
    def widen(stream):
        stream.codec_context.sample_aspect_ratio = 2

    path = save_video(tmp_path / "a.mp4", counting_frames(1), prepare=widen)
    assert read(path)[0][1].shape == (32, 64, 3)


def test_a_photograph_is_turned_by_its_exif_tag(tmp_path):
    upright, exif = scene((0, 0)), Image.Exif()
    exif[0x0112] = 6
    assert (
        read(save_image(tmp_path / "a.png", np.rot90(upright), exif=exif))[0][1] == upright
    ).all()


def test_a_mistyped_exif_tag_does_not_stop_the_turn(tmp_path):
    orientation = struct.pack("<HHII", 0x0112, 3, 1, 6)
    resolution_as_text = struct.pack("<HHI4s", 0x011A, 2, 3, b"72")
    exif = b"Exif\0\0II*\0" + struct.pack("<IH", 8, 2) + orientation + resolution_as_text + bytes(4)
    assert read(save_image(tmp_path / "a.jpg", scene(), exif=exif))[0][1].shape == (160, 128, 3)


def test_sixteen_bit_gray_is_scaled_not_clipped(tmp_path):
    gray = texture(0)[..., 0]
    pixels = read(save_image(tmp_path / "a.png", gray.astype(np.uint16) * 257))[0][1]
    assert (pixels == gray[..., None]).all()


def cut(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])


@pytest.mark.parametrize(
    ("name", "spoil", "reason"),
    [
        ("a.png", lambda path: path.write_bytes(b""), "empty"),
        ("a.png", lambda path: path.write_text("<html>"), "not an image"),
        ("a.png", cut, "truncated"),
        ("a.mp4", lambda path: path.write_text("<html>"), "Invalid data"),
        ("a.mp4", cut, "cut off"),
    ],
)
def test_a_broken_file_gives_its_reason(tmp_path, name, spoil, reason):
    save_image(tmp_path / "a.png", texture(0))
    save_video(tmp_path / "a.mp4", [texture(n) for n in range(30)], movflags="faststart")
    spoil(tmp_path / name)
    with pytest.raises(UnreadableError, match=reason):
        read(tmp_path / name, 4)


def test_sound_alone_is_no_video(tmp_path):
    with av.open(tmp_path / "a.mp4", "w") as container:
        stream = container.add_stream("aac", 8000, layout="mono")
        frame = av.AudioFrame.from_ndarray(np.zeros((1, 1024), np.float32), "fltp", "mono")
        frame.sample_rate = 8000
        container.mux([*stream.encode(frame), *stream.encode()])
    with pytest.raises(UnreadableError, match="no video stream"):
        read(tmp_path / "a.mp4")


def test_walking_follows_links_but_not_loops_and_passes_over_litter(tmp_path):
    for name in ("data/a.png", "data/._a.png", "data/__MACOSX/a.png", "elsewhere/b.png"):
        save_image(tmp_path / name, texture(0))
    (tmp_path / "data/linked").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "data/loop").symlink_to(tmp_path / "data")
    assert walk(tmp_path / "data") == ["a.png", "linked/b.png"]


@pytest.mark.parametrize(
    ("name", "codec", "options"),
    [
        ("a.mp4", "libx264", {"x264-params": "keyint=20:bframes=3:b-adapt=0"}),
        ("a.mkv", "libx264", {"x264-params": "keyint=12:bframes=3:b-adapt=0:open-gop=1"}),
        ("a.mp4", "libx264", {"x264-params": "keyint=12:intra-refresh=1:bframes=0"}),
        ("a.ts", "libx264", {"x264-params": "keyint=20:bframes=2:b-adapt=0"}),
        ("a.avi", "libx264", {"x264-params": "keyint=20:bframes=3:b-adapt=0"}),
        ("a.avi", "mpeg4", {"g": "12", "bf": "2"}),
        ("a.mp4", "mpeg4", {"g": "12", "bf": "2"}),
        ("a.mpg", "mpeg2video", {"g": "12", "bf": "2"}),
        ("a.mp4", "libx265", {"x265-params": "keyint=16:b-adapt=0:log-level=none"}),
        ("a.webm", "libvpx-vp9", {"g": "20", "deadline": "realtime"}),
    ],
)
@pytest.mark.parametrize("wanted", [1, 7, 32])
def test_skipping_packets_gives_the_frames_of_a_whole_decoding(
    tmp_path, name, codec, options, wanted
):
    frames = [np.roll(portrait(), 2 * n, 1) for n in range(90)]
    path = save_video(tmp_path / name, frames, codec, lambda s: setattr(s, "options", options))
    with av.open(path) as container:
        whole = [frame.to_ndarray(format="rgb24") for frame in container.decode(video=0)]
    found = dict(read(path, wanted))
    assert list(found) == spread(90, wanted)
    assert all((pixels == whole[index]).all() for index, pixels in found.items())


def test_a_few_frames_of_a_long_clip_need_few_decoded(tmp_path, monkeypatch):
    def short_groups(stream):
        stream.options = {"x264-params": "keyint=10"}

    path = save_video(
        tmp_path / "a.mp4", [texture(n // 9) for n in range(600)], prepare=short_groups
    )
    decoded, decode = [], packets._decode
    monkeypatch.setattr(packets, "_decode", lambda *a: (decoded.append(f) or f for f in decode(*a)))
    monkeypatch.delattr("ringpass.media.video._count_frames")
    assert len(read(path, 4)) == 4
    assert 4 <= len(decoded) <= 40


@pytest.mark.parametrize("size", [(40, 30), (299, 299)])
def test_resizing_is_pillows_bicubic(size):
    expected = np.asarray(Image.fromarray(portrait()).resize(size, Image.Resampling.BICUBIC))
    np.testing.assert_allclose(resize(portrait(), *size), expected.astype(float), atol=1)
