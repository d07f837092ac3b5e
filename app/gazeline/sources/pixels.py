"""A frame's picture, read so that a source need not make the colours of pixels that nobody looks at."""

import cv2
import numpy as np

from gazeline.geometry.warp import Warp


class Pixels:
    """Those of a picture that is already whole."""

    def __init__(self, image: np.ndarray) -> None:
        self._image = image
        self.size_px = image.shape[1], image.shape[0]
        self.most_bytes = image.nbytes
        """The memory that it takes once the whole picture has been read."""

    @property
    def whole(self) -> np.ndarray:
        return self._image

    def around(self, warp: Warp) -> tuple[np.ndarray, tuple[int, int]]:
        """The part of the picture that a warp shows, and where its top left pixel is."""
        (left, right), (top, bottom) = warp.spans_px(self.size_px)
        return self.part(left, top, right, bottom), (left, top)

    def part(self, left: int, top: int, right: int, bottom: int) -> np.ndarray:
        return self._image[top:bottom, left:right]

    def grey_thumbnail(self, size_px: tuple[int, int]) -> np.ndarray:
        return cv2.cvtColor(thumbnail(self._image, size_px), cv2.COLOR_BGR2GRAY)


def thumbnail(image: np.ndarray, size_px: tuple[int, int], samples: int = 3) -> np.ndarray:
    """Each pixel is the mean of so many samples a side, which is far cheaper than that of all."""
    sampled = cv2.resize(image, (size_px[0] * samples, size_px[1] * samples), interpolation=cv2.INTER_NEAREST)
    return cv2.resize(sampled, size_px, interpolation=cv2.INTER_AREA)
