"""How a frame differs from those before it, which tells when a search for faces is worth its cost."""

import math
from collections import deque

import cv2
import numpy as np

from gazeline.face.exposure import brightened
from gazeline.sources.pixels import Pixels, thumbnail

_CELLS = (32, 24)
_LEAST_GREY_LEVELS, _ABRUPT_GREY_LEVELS = 8, 20
_LONGEST_REST_S = 2.0
_UNLIT_SHARE, _STEADY_SHARE = 0.5, 0.02


class ChangeDetector:
    """Give it every frame of a sequence."""

    def __init__(self) -> None:
        self._recent: deque[np.ndarray] = deque(maxlen=3)
        self._size_px, self._abrupt = (1, 1), np.zeros(0, bool)
        self.abrupt_share = 0.0
        """How much of the picture is unlike both of the two frames before."""
        self._searched: np.ndarray = np.empty(0)
        self._searched_s = -math.inf

    def add(self, pixels: Pixels) -> None:
        self._recent.appendleft(pixels.grey_thumbnail(_CELLS))
        self._size_px = pixels.size_px
        self._abrupt = self._differing(-1) & self._differing(min(len(self._recent) - 1, 1))
        self.abrupt_share = _share(self._abrupt)

    @property
    def unlit(self) -> bool:
        """An infrared camera lights every other frame, and this is one of the rest."""
        if len(self._recent) < 3 or self._recent[0].mean() >= _UNLIT_SHARE * self._recent[1].mean():
            return False
        return _share(self._differing(2)) < _STEADY_SHARE

    def abrupt_share_of(self, box_px: list[float]) -> float:
        """How much of a box in the picture is unlike both of the two frames before."""
        if not self.abrupt_share:
            return 0.0
        sides = zip(box_px, _CELLS * 2, self._size_px * 2, strict=True)
        left, top, right, bottom = [max(int(px * cells / size_px), 0) for px, cells, size_px in sides]
        return _share(self._abrupt[top : bottom + 1, left : right + 1])

    def changed_since_search(self, image: np.ndarray, time_s: float) -> bool:
        """Whether the picture differs from the last one for which this was True, or that one is too old."""
        cells = thumbnail(image, _CELLS, 8)
        cells = brightened(cells, cells)
        if (
            time_s - self._searched_s < _LONGEST_REST_S
            and cv2.absdiff(cells, self._searched).max() < _LEAST_GREY_LEVELS
        ):
            return False
        self._searched, self._searched_s = cells, time_s
        return True

    def _differing(self, frames_ago: int) -> np.ndarray:
        return cv2.absdiff(self._recent[0], self._recent[frames_ago]) > _ABRUPT_GREY_LEVELS


def _share(chosen: np.ndarray) -> float:
    return int(np.count_nonzero(chosen)) / max(chosen.size, 1)
