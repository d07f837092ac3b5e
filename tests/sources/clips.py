"""Small videos whose every frame can be told by its pixels."""

from fractions import Fraction

import av
import numpy as np


def card(number, size_px=(96, 64)):
    """Red at the top left, blue at the top right, and below them a grey that encodes `number`."""
    width, height = size_px
    image = np.full((height, width, 3), 20 + 7 * (number % 30), np.uint8)
    image[: height // 2, : width // 2] = (40, 40, 200)
    image[: height // 2, width // 2 :] = (200, 60, 40)
    return image


def number_on(image):
    height, width = image.shape[:2]
    return round((image[height * 3 // 4, width // 2].mean() - 20) / 7)


def write_clip(path, images, times_s=None, codec="libx264", pixels="yuv420p", muxer=None, prepare=None, rate=25):
    """`prepare` may change the stream before the first frame."""
    tick_s = Fraction(1, 1000) if times_s else Fraction(1, rate)
    with av.open(str(path), "w", options=muxer or {}) as container:
        stream = container.add_stream(codec, rate, {"x265-params": "log-level=none"} if codec == "libx265" else {})
        stream.cctx.height, stream.cctx.width = images[0].shape[:2]
        stream.cctx.pix_fmt, stream.cctx.time_base, stream.cctx.gop_size = pixels, tick_s, 8
        if prepare:
            prepare(stream)
        for index, image in enumerate(images):
            picture = av.VideoFrame.from_ndarray(np.ascontiguousarray(image), format="bgr24")
            picture.pts, picture.time_base = round(times_s[index] / tick_s) if times_s else index, tick_s
            container.mux(stream.encode(picture))
        container.mux(stream.encode(None))
    return path


def cards(count, size_px=(96, 64)):
    return [card(number, size_px) for number in range(count)]
