"""A decoded picture, left in the decoder's planes until it is looked at. A face is a small part of a frame."""

import threading
from functools import cached_property

import av
import cv2
import numpy as np
from av.video.reformatter import ColorRange, VideoReformatter

from gazeline.sources.pixels import Pixels, thumbnail

_GRID_PX = 16
"""Parts start on it and are no narrower, so that FFmpeg gives them the colours that the whole has."""
_FROM_VIDEO_LEVELS = np.interp(np.arange(256), (16, 235), (0, 255)).round().astype(np.uint8)


class _Converters(threading.local):
    """Making one costs more than using it, and threads cannot share one."""

    def __init__(self) -> None:
        self.whole, self.part = VideoReformatter(), VideoReformatter()


_converters = _Converters()


def to_image(picture: av.VideoFrame, width_px: int | None = None) -> np.ndarray:
    return _converters.whole.reformat(picture, width_px, format="bgr24", threads=1).to_ndarray()


def has_usual_planes(picture: av.VideoFrame) -> bool:
    """Eight bits, and one colour for each square of four pixels."""
    even = picture.width % 2 == picture.height % 2 == 0
    return even and picture.format.name in ("yuv420p", "yuvj420p") and not picture.interlaced_frame


class VideoPixels(Pixels):
    """For a picture that `has_usual_planes`."""

    def __init__(self, picture: av.VideoFrame) -> None:
        self._picture, self._planes = picture, _planes_of(picture)
        self.size_px = picture.width, picture.height
        self.most_bytes = 3 * picture.width * picture.height + sum(plane.nbytes for plane in self._planes)
        self._last: tuple[int, int, np.ndarray] = 0, 0, np.empty((0, 0, 3), np.uint8)

    def __reduce__(self) -> tuple[type[Pixels], tuple[np.ndarray]]:
        return Pixels, (self.whole,)

    @cached_property
    def whole(self) -> np.ndarray:
        return to_image(self._picture)

    def part(self, left: int, top: int, right: int, bottom: int) -> np.ndarray:
        """The face stage asks for the face and then for its eyes, so the last part is kept."""
        if "whole" in vars(self):  # Whoever asked for it may have drawn on it.
            return self.whole[top:bottom, left:right]
        x, y, image = self._last
        if not (x <= left and y <= top and right <= x + image.shape[1] and bottom <= y + image.shape[0]):
            (x, x_end), (y, y_end) = _on_grid(left, right, self.size_px[0]), _on_grid(top, bottom, self.size_px[1])
            self._last = x, y, (image := self._converted(x, y, x_end, y_end))
        return image[top - y : bottom - y, left - x : right - x]

    def grey_thumbnail(self, size_px: tuple[int, int]) -> np.ndarray:
        levels, picture = thumbnail(self._planes[0], size_px), self._picture
        full_range = picture.color_range == ColorRange.JPEG or picture.format.name == "yuvj420p"
        return levels if full_range else cv2.LUT(levels, _FROM_VIDEO_LEVELS)

    def _converted(self, left: int, top: int, right: int, bottom: int) -> np.ndarray:
        part = av.VideoFrame(right - left, bottom - top, self._picture.format.name)
        part.colorspace, part.color_range = self._picture.colorspace, self._picture.color_range
        for target, plane, step in zip(_planes_of(part), self._planes, (1, 2, 2), strict=True):
            target[:] = plane[top // step : bottom // step, left // step : right // step]
        return _converters.part.reformat(part, format="bgr24", threads=1).to_ndarray()


def _planes_of(picture: av.VideoFrame) -> list[np.ndarray]:
    return [
        np.ndarray((plane.height, plane.width), np.uint8, plane, strides=(plane.line_size, 1))
        for plane in picture.planes
    ]


def _on_grid(start_px: int, stop_px: int, side_px: int) -> tuple[int, int]:
    start_px = min(start_px, max(side_px - _GRID_PX, 0))
    return start_px - start_px % _GRID_PX, min(stop_px + -stop_px % _GRID_PX, side_px)
