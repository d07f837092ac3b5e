"""An empty room in which nothing has moved need not be searched again."""

import math

import cv2
import numpy as np

from gazeline.face.exposure import brightened

_SAMPLES_PX, _CELLS = (256, 192), (32, 24)
_LEAST_GREY_LEVELS = 8
_LONGEST_REST_S = 2.0


class ChangeDetector:
    def __init__(self) -> None:
        self._cells: np.ndarray = np.empty(0)
        self._time_s = -math.inf

    def changed(self, image: np.ndarray, time_s: float) -> bool:
        """Whether the picture differs from the last one for which this was True, or that one is too old."""
        samples = cv2.resize(image, _SAMPLES_PX, interpolation=cv2.INTER_NEAREST)
        cells = cv2.resize(samples, _CELLS, interpolation=cv2.INTER_AREA)
        cells = brightened(cells, cells)
        if time_s - self._time_s < _LONGEST_REST_S and cv2.absdiff(cells, self._cells).max() < _LEAST_GREY_LEVELS:
            return False
        self._cells, self._time_s = cells, time_s
        return True
