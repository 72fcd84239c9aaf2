"""A round trip through H.264."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import partial

import av
import numpy as np
from av.video.reformatter import VideoReformatter

from ringpass.media.image import Pixels


def h264(frames: Iterable[Pixels], crf: int) -> Iterator[Pixels]:
    """The frames, encoded as one clip and decoded again, each before the next is asked for."""
    encoder = av.CodecContext.create("libx264", "w")
    decoder = av.CodecContext.create("h264", "r")
    encoder.pix_fmt, encoder.framerate, encoder.time_base = "yuv420p", Fraction(30), Fraction(1, 30)
    # On one thread and with no look-ahead, so that the result does not depend on the machine.
    encoder.thread_count = decoder.thread_count = 1
    encoder.options = {"crf": str(crf), "preset": "veryfast", "tune": "zerolatency"}
    # PyAV's shared converter keeps threads, which a forked worker would wait for without end.
    to_yuv, to_rgb = (partial(VideoReformatter().reformat, threads=1) for _ in range(2))
    for number, pixels in enumerate(frames):
        height, width = pixels.shape[:2]
        even = np.pad(pixels, ((0, height % 2), (0, width % 2), (0, 0)), "edge")
        if not number:
            encoder.height, encoder.width = even.shape[:2]
        frame = to_yuv(av.VideoFrame.from_ndarray(even), encoder.width, encoder.height, "yuv420p")
        frame.pts = number
        (packet,) = encoder.encode(frame)
        (decoded,) = decoder.decode(packet)
        rgb = to_rgb(decoded, even.shape[1], even.shape[0], "rgb24").to_ndarray()
        yield np.ascontiguousarray(rgb[:height, :width], np.uint8)
