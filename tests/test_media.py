import os
import re
import struct
import tracemalloc
from contextlib import suppress

import av
import cv2
import numpy as np
import pillow_heif
import pytest
from PIL import Image
from samples import portrait, save_image, save_video, scene, texture

from ringpass.common.errors import UnreadableError
from ringpass.media import limits, packets
from ringpass.media.frames import read_frames
from ringpass.media.kinds import is_video, walk
from ringpass.media.pixels import resize
from ringpass.media.video import spread

pillow_heif.register_heif_opener()
QUICK = {"quality": 90, "speed": 10, "enc_params": {"preset": "ultrafast"}}


def read(path, wanted=1):
    return list(read_frames(path, wanted)[0])


def difference(path, expected):
    return np.abs(read(path)[0][1].astype(int) - expected).mean()


def refused(path, reason):
    with pytest.raises(UnreadableError, match=reason):
        read(path, 32)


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


def test_a_mistyped_exif_tag_does_not_stop_the_turn(tmp_path):
    orientation = struct.pack("<HHII", 0x0112, 3, 1, 6)
    resolution_as_text = struct.pack("<HHI4s", 0x011A, 2, 3, b"72")
    exif = b"Exif\0\0II*\0" + struct.pack("<IH", 8, 2) + orientation + resolution_as_text + bytes(4)
    assert read(save_image(tmp_path / "a.jpg", scene(), exif=exif))[0][1].shape == (160, 128, 3)


def test_sixteen_bit_gray_is_scaled_not_clipped(tmp_path):
    gray = texture(0)[..., 0]
    pixels = read(save_image(tmp_path / "a.png", gray.astype(np.uint16) * 257))[0][1]
    assert (pixels == gray[..., None]).all()


@pytest.mark.parametrize("orientation", range(2, 9))
@pytest.mark.parametrize("suffix", ["JPG", "webp", "tiff", "avif", "heic"])
def test_every_orientation_is_applied_once(tmp_path, suffix, orientation):
    upright, exif = portrait()[:, :64], Image.Exif()
    exif[0x0112] = orientation
    turns = {2: 0, 3: 2, 4: 2, 5: 1, 6: 1, 7: 3, 8: 3}[orientation]
    stored = np.rot90(upright[:, ::-1] if orientation in (2, 4, 5, 7) else upright, turns)
    path = save_image(tmp_path / f"顔 é.{suffix}", stored, exif=exif.tobytes(), **QUICK)
    assert difference(path, upright) < 6


def test_broken_exif_does_not_lose_the_picture(tmp_path):
    path = save_image(tmp_path / "a.png", texture(0), exif=b"Exif\0\0nonsense")
    assert difference(path, texture(0)) == 0


@pytest.mark.parametrize(
    ("name", "dtype", "scale"),
    [("a.tif", ">u2", 257), ("a.pgm", "<u2", 257), ("a.tif", "i4", 1), ("a.tif", "i4", 257)],
)
def test_deep_gray_is_scaled_by_its_depth(tmp_path, name, dtype, scale):
    gray = texture(0)[..., :1]
    path = save_image(tmp_path / name, (gray[..., 0].astype(int) * scale).astype(dtype))
    assert difference(path, gray) == 0


@pytest.mark.parametrize("name", ["a.png", "a.tif"])
def test_sixteen_bit_colour(tmp_path, name):
    cv2.imwrite(tmp_path / name, texture(0)[..., ::-1].astype(np.uint16) * 257)
    assert difference(tmp_path / name, texture(0)) == 0


def test_ten_bit_heic(tmp_path):
    deep = portrait().astype("<u2") * 257
    pillow_heif.from_bytes("RGB;16", (96, 96), deep.tobytes()).save(tmp_path / "a.heic", **QUICK)
    assert difference(tmp_path / "a.heic", portrait()) < 4


@pytest.mark.parametrize(
    ("name", "mode", "options"),
    [("a.gif", "P", {}), ("a.jpg", "CMYK", {}), ("a.jpg", "CMYK", {"icc_profile": b"broken"})],
)
def test_palette_and_cmyk_become_rgb(tmp_path, name, mode, options):
    image = Image.fromarray(portrait()).quantize().convert(mode)
    image.save(tmp_path / name, quality=95, **options)
    assert difference(tmp_path / name, portrait()) < 4


def test_cmyk_is_shown_through_its_profile(tmp_path):
    """In this profile, every mixture without black prints mid-grey."""
    corners = bytes([128, 128, 128, 0, 128, 128]) * 8
    ramp, identity = bytes(range(256)), struct.pack(">9i", *np.eye(3, dtype=int).ravel() << 16)
    table = b"mft1" + bytes([0] * 4 + [4, 3, 2, 0]) + identity + ramp * 4 + corners + ramp * 3
    header = struct.pack(">I4xI12s12x4s88x", 144 + len(table), 2 << 24, b"prtrCMYKLab ", b"acsp")
    profile = header + struct.pack(">I4sII", 1, b"A2B0", 144, len(table)) + table
    Image.new("CMYK", (8, 8), (255, 0, 0, 0)).save(tmp_path / "a.jpg", icc_profile=profile)
    assert difference(tmp_path / "a.jpg", 119) < 2


@pytest.mark.parametrize(
    ("mode", "colour", "options", "shown"),
    [
        ("RGBA", (255, 0, 0, 0), {}, 255),
        ("LA", (0, 128), {}, 127),
        ("P", 0, {"transparency": 0}, 255),
        ("I;16", 300, {"transparency": 300}, 255),
    ],
)
def test_what_is_transparent_shows_white(tmp_path, mode, colour, options, shown):
    Image.new(mode, (4, 4), colour).save(tmp_path / "a.png", **options)
    assert difference(tmp_path / "a.png", shown) == 0


def flat_clip(path, yuv, bits, **tags):
    pixel_format = "yuv444p10le" if bits == 10 else "yuv444p"
    frame = av.VideoFrame(32, 32, pixel_format)
    for plane, value in zip(frame.planes, yuv, strict=True):
        np.frombuffer(plane, "<u2" if bits == 10 else "u1")[:] = value
    with av.open(path, "w") as container:
        stream = container.add_stream("libx264", 10, {"qp": "0", **tags})
        stream.width, stream.height, stream.pix_fmt = 32, 32, pixel_format
        container.mux([*stream.encode(frame), *stream.encode()])
    return path


@pytest.mark.parametrize("bits", [8, 10])
@pytest.mark.parametrize(
    ("levels", "black", "luma", "chroma"), [("tv", 16, 219, 224), ("pc", 0, 255, 255)]
)
@pytest.mark.parametrize(
    ("matrix", "red", "blue"),
    [("smpte170m", 0.299, 0.114), ("bt709", 0.2126, 0.0722), ("bt2020nc", 0.2627, 0.0593)],
)
def test_a_clips_matrix_and_range_are_honoured(
    tmp_path, matrix, red, blue, levels, black, luma, chroma, bits
):
    r, g, b = colour = np.array([0.9, 0.2, 0.3])
    y = red * r + (1 - red - blue) * g + blue * b
    u, v = (b - y) / (2 - 2 * blue), (r - y) / (2 - 2 * red)
    yuv = np.round(
        np.array([black + luma * y, 128 + chroma * u, 128 + chroma * v]) * 2 ** (bits - 8)
    )
    path = flat_clip(tmp_path / "a.mp4", yuv, bits, colorspace=matrix, color_range=levels)
    assert difference(path, colour * 255) < 1.5


@pytest.mark.parametrize(
    ("curve", "signal", "shown"),  # the grey card and the white of ITU-R BT.2408
    [
        ("smpte2084", 0.38, 101),
        ("smpte2084", 0.58, 224),
        ("arib-std-b67", 0.38, 101),
        ("arib-std-b67", 0.75, 224),
    ],
)
def test_pq_and_hlg_are_tone_mapped(tmp_path, curve, signal, shown):
    path = flat_clip(tmp_path / "a.mp4", (64 + 876 * signal, 512, 512), 10, color_trc=curve)
    assert difference(path, shown) < 3


def test_hdr_colours_are_not_washed_out(tmp_path):
    tags = {"color_trc": "smpte2084", "color_primaries": "bt2020", "colorspace": "bt2020nc"}
    red = (335, 447, 600)  # sRGB's (180, 0, 0), with white at 203 nits
    assert difference(flat_clip(tmp_path / "a.mp4", red, 10, **tags), (180, 0, 0)) < 6


def timed_clip(path, times, codec="libx264", sound=0, **options):
    """A frame at each of `times`, in tenths of a second, and `sound` seconds of silence."""
    with av.open(path, "w", options=options) as container:
        video = container.add_stream(codec, 10, width=32, height=32) if times else None
        audio = container.add_stream("aac", 8000, layout="mono") if sound else None
        for time, pixels in zip(times, counting_frames(len(times)), strict=True):
            frame = av.VideoFrame.from_ndarray(pixels)
            frame.pts = time
            container.mux(video.encode(frame))
        container.mux(video.encode() if video else [])
        if audio:
            silence = np.zeros((1, 8000 * sound), np.float32)
            frame = av.AudioFrame.from_ndarray(silence, "fltp", "mono")
            frame.sample_rate, frame.pts = 8000, 0
            container.mux([*audio.encode(frame), *audio.encode()])
    return path


@pytest.mark.parametrize(
    ("name", "times", "options", "first"),
    [
        ("variable.mp4", [0, 1, 2, 30, 31, 90], {}, 0),
        ("no duration.webm", [0, 1, 2, 30, 31, 90], {"codec": "libvpx-vp9", "live": "1"}, 0),
        ("long sound.mkv", range(6), {"sound": 5}, 0),
        ("edit list.mp4", range(-2, 4), {}, 2),
        ("late start.mkv", range(500_000, 500_006), {}, 0),
    ],
)
def test_odd_timing_loses_no_frame(tmp_path, name, times, options, first):
    frames = read(timed_clip(tmp_path / name, times, **options), 32)
    assert [round((pixels.mean() - 20) / 4) for _, pixels in frames] == list(range(first, 6))


def test_a_broadcast_may_begin_between_key_frames(tmp_path):
    def even_groups(stream):
        stream.options = {"x264-params": "keyint=12:scenecut=0:bframes=0"}

    path = save_video(tmp_path / "a.ts", counting_frames(30), prepare=even_groups)
    with av.open(path) as container:
        start = [packet.pos for packet in container.demux()][5]
    whole = path.read_bytes()
    path.write_bytes(whole[: 3 * 188] + whole[start:])
    found = {index: round((pixels.mean() - 20) / 4) for index, pixels in read(path, 3)}
    assert found == {0: 12, 8: 20, 17: 29}


def test_streams_that_begin_mid_file_are_passed_over(tmp_path):
    path = save_video(tmp_path / "a.ts", counting_frames(50) * 4)
    sound = (b"\x10\0\0\1\xc0\0\0\x80\0\0").ljust(185, b"\xff")
    late = b"".join(b"G\x42" + bytes([number]) + sound for number in range(40))
    padding = b"G\x1f\xff\x10".ljust(188, b"\xff") * 3000  # FFmpeg looks at both ends on opening
    whole = path.read_bytes()
    path.write_bytes(whole + late + padding + whole)
    assert len(read(path, 2)) == 2


def noise(count):
    return list(np.random.default_rng(0).integers(0, 256, (count, 48, 64, 3), np.uint8))


def cut(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3 | 1])


@pytest.mark.parametrize(
    ("name", "codec", "options"),
    [
        ("a.mp4", "libx264", {}),
        ("a.mp4", "libx264", {"movflags": "faststart"}),
        ("a.mp4", "libx264", {"movflags": "frag_every_frame+empty_moov"}),
        ("a.mkv", "libx264", {}),
        ("a.webm", "libvpx", {"live": "1"}),
        ("a.ogv", "libvpx", {}),
        ("a.avi", "mpeg4", {}),
        ("a.ts", "libx264", {}),
        ("a.m2ts", "libx264", {}),
        ("a.mpg", "mpeg2video", {}),
        ("a.flv", "flv", {}),
        ("a.wmv", "wmv2", {}),
    ],
)
def test_a_cut_clip_is_refused_and_one_with_a_trailer_is_not(tmp_path, name, codec, options):
    path = save_video(tmp_path / name, noise(8), codec, **options)
    path.write_bytes(path.read_bytes() + b"a camera's own notes")
    assert len(read(path, 8)) == 8
    cut(path)
    refused(path, "cut off after")


def test_a_cut_shows_in_the_index_where_the_data_has_no_length(tmp_path):
    path = save_video(tmp_path / "a.mp4", noise(8), movflags="faststart")
    path.write_bytes(re.sub(rb"(?s)....mdat", b"\0\0\0\0mdat", path.read_bytes()))
    cut(path)
    refused(path, "cut off after")


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp", "gif", "avif", "heic", "tif", "bmp"])
def test_a_cut_picture_is_refused(tmp_path, suffix):
    cut(path := save_image(tmp_path / f"a.{suffix}", noise(1)[0], **QUICK))
    refused(path, "cut off")


@pytest.mark.parametrize("name", ["a.gif", "a.png"])
def test_an_animation_gives_its_first_frame_unless_it_is_cut(tmp_path, name):
    rest = [Image.fromarray(pixels) for pixels in noise(3)]
    path = save_image(tmp_path / name, np.full((48, 64, 3), 9, "u1"), append_images=rest)
    assert difference(path, 9) == 0
    cut(path)
    refused(path, "cut off after")


@pytest.mark.parametrize("codec", ["libx264", "mpeg4"])
def test_frames_that_the_decoder_has_patched_are_not_scored(tmp_path, codec):
    path = save_video(tmp_path / "a.mp4", noise(8), codec)
    with av.open(path) as container:
        entry = container.streams.video[0].index_entries[4]
        middle, end = entry.pos + entry.size // 2, entry.pos + entry.size
    whole = path.read_bytes()
    path.write_bytes(whole[:middle] + bytes(end - middle) + whole[end:])
    refused(path, "damaged")


def test_a_hole_in_matroska_is_not_skipped(tmp_path):
    path = save_video(
        tmp_path / "a.mkv", noise(8), "mjpeg", lambda s: setattr(s, "pix_fmt", "yuvj420p")
    )
    with av.open(path) as container:
        start = [packet.pos for packet in container.demux()][4] - 3
    whole = path.read_bytes()
    path.write_bytes(whole[:start] + bytes(99) + whole[start + 99 :])
    refused(path, "damaged")


def test_an_avi_written_to_a_pipe_is_not_taken_for_endless(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe.avi")
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        save_video(pipe, counting_frames(3), "mpeg4")
        (tmp_path / "a.avi").write_bytes(reader.read())
    assert len(read(tmp_path / "a.avi", 8)) == 3


@pytest.mark.parametrize("name", ["a.jpg", "a.mp4"])
@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"", "empty"),
        (b"<!DOCTYPE html><p>Sign in", "HTML page"),
        (b"Not found\n" * 200, "text"),
        (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer"),
        (b"ID3\3" + bytes(99), "MP3 sound"),
        (bytes(999), "any known format"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_is_no_media_is_named_for_what_it_is(tmp_path, name, content, reason):
    (tmp_path / name).write_bytes(content)
    refused(tmp_path / name, reason)


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "GIF", "AVIF", "HEIF"])
def test_a_picture_may_have_any_pictures_name_but_not_a_clips(tmp_path, kind):
    path = save_image(tmp_path / "a.bmp", texture(0), format=kind, **QUICK)
    assert read_frames(path, 1)[1] == kind.lower()
    refused(path.rename(tmp_path / "a.mp4"), f"not a video.*{kind} picture")


def test_a_clip_with_a_pictures_name_is_refused(tmp_path):
    path = save_video(tmp_path / "a.mp4", noise(1))
    refused(path.rename(tmp_path / "a.jpg"), "not an image.*MP4 video")


def test_sound_is_no_video_even_with_a_cover(tmp_path):
    refused(timed_clip(tmp_path / "a.mp4", [], sound=1), "no video stream: it holds only sound")
    with av.open(tmp_path / "a.mp4") as sound, av.open(tmp_path / "b.mp4", "w") as container:
        container.add_stream_from_template(sound.streams[0])
        cover = container.add_stream("png", width=32, height=32, pix_fmt="rgb24")
        cover.disposition = av.stream.Disposition.attached_pic
        container.mux([*cover.encode(av.VideoFrame.from_ndarray(texture(0))), *cover.encode()])
        container.mux([packet for packet in sound.demux() if packet.size])
    refused(tmp_path / "b.mp4", "no video stream")


def test_a_script_does_not_lead_to_another_file(tmp_path):
    save_video(tmp_path / "other.mp4", noise(1))
    (tmp_path / "a.mp4").write_text("ffconcat version 1.0\nfile other.mp4\n")
    refused(tmp_path / "a.mp4", "playlist")


@pytest.mark.parametrize("name", ["a.jpg", "a.mp4"])
def test_a_pipe_is_not_waited_for(tmp_path, name):
    os.mkfifo(tmp_path / name)
    refused(tmp_path / name, "not a regular file")


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("name", ["a.png", "a.tif", "a.avif", "a.heic", "a.mp4", "a.mkv"])
def test_random_damage_raises_no_other_error(tmp_path, name):
    path, random = tmp_path / name, np.random.default_rng(0)
    save_video(path, noise(2)) if is_video(name) else save_image(path, texture(0), **QUICK)
    whole = np.fromfile(path, np.uint8)
    for _ in range(25):
        damaged = whole.copy()
        damaged[random.integers(-400, 400, 3)] = random.integers(0, 256, 3)
        damaged.tofile(path)
        with suppress(UnreadableError):
            read(path, 2)


def test_a_picture_is_refused_from_its_header(tmp_path):
    (tmp_path / "a.ppm").write_bytes(b"P6 20000 12501 255 ")
    refused(tmp_path / "a.ppm", "20000 x 12501 is over the limit of 250 megapixels")


def test_a_large_picture_passes_pillows_limit_and_is_not_copied_whole(tmp_path, monkeypatch):
    upright = np.tile(portrait(), (6, 5, 1))
    path = save_image(tmp_path / "a.png", upright, compress_level=0)
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 10_000)
    monkeypatch.setattr("ringpass.media.image._BAND_PIXELS", 9_000)
    tracemalloc.start()
    pixels = read(path)[0][1]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (pixels == upright).all()
    assert peak < 1.5 * upright.nbytes


def test_a_frames_limit_counts_its_widening(tmp_path, monkeypatch):
    def widen(stream):
        stream.codec_context.sample_aspect_ratio = 2

    monkeypatch.setattr(limits, "FRAME_MEGAPIXELS", 0.002)
    assert read(save_video(tmp_path / "a.mp4", counting_frames(1)))
    with pytest.raises(UnreadableError, match="64 x 32 is over the limit"):
        read_frames(save_video(tmp_path / "a.mp4", counting_frames(1), prepare=widen), 1)


def test_a_stated_duration_is_refused_before_any_packet_is_read(tmp_path, monkeypatch):
    monkeypatch.delattr(packets, "demux")
    refused(timed_clip(tmp_path / "a.mkv", [0, 13 * 36_000]), "limit of 12 hours")


def test_with_no_stated_duration_counting_stops_at_the_limit(tmp_path, monkeypatch):
    refused(timed_clip(tmp_path / "a.mkv", [0, 13 * 36_000], live="1"), "limit of 12 hours")
    seen, demux = [], packets.demux
    monkeypatch.setattr(packets, "demux", lambda *a: (seen.append(p) or p for p in demux(*a)))
    monkeypatch.setattr(limits, "FRAMES", 5)
    refused(timed_clip(tmp_path / "a.mkv", range(20), live="1"), "limit of 5 frames")
    assert len(seen) == 6


def test_walking_follows_links_but_not_loops_and_passes_over_litter(tmp_path):
    for name in ("data/a.png", "data/._a.png", "data/__MACOSX/a.png", "elsewhere/b.png"):
        save_image(tmp_path / name, texture(0))
    (tmp_path / "data/.DS_Store").touch()
    (tmp_path / "data/linked").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "data/loop").symlink_to(tmp_path / "data")
    (tmp_path / "data/knot").symlink_to(tmp_path / "data/knot")
    assert walk(tmp_path / "data") == ["a.png", "knot", "linked/b.png"]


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
