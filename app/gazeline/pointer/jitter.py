"""How noisy a reading is, measured as it comes."""

import math
import statistics
from collections import deque

import numpy as np

_STEPS = 90
_MEDIAN_STEP = 2 * math.sqrt(math.log(2))
"""Between two points of the plane with a spread of 1 on each axis."""


class Jitter:
    """Eyes and heads rest most of the time, so the median step from one frame to the next is noise."""

    def __init__(self, usual: float) -> None:
        self._steps = deque([usual * _MEDIAN_STEP] * 5, _STEPS)
        self._last: list[float] = []

    def measure(self, point: np.ndarray) -> float:
        """The standard deviation on each axis."""
        last, self._last = self._last, point.tolist()
        if last:
            self._steps.append(math.dist(self._last, last))
        return statistics.median(self._steps) / _MEDIAN_STEP
