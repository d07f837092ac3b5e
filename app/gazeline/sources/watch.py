"""What is wrong with a camera: its pictures stop, are black, or come at another rate than was asked for."""

from collections import deque

import cv2
import numpy as np

from gazeline.sources.frame import Frame
from gazeline.sources.source import DEFAULT_RATE_HZ, Source

BLACK = "The picture is black. Open the camera's shutter or privacy switch, or turn on a light."
FIRST_FRAME_S = 8.0
STALL_S = 2.0
"""A camera that gives nothing for this long is lost."""
RATE_CHECK_S = 3.0
LOW_RATE_SHARE = 0.7

_BLACK_S = 1.5
"""Longer than a camera takes to wake, and than the gaps between an infrared camera's flashes."""
_BLACK_LEVEL = 20
"""Video's black is 16 where a driver does not stretch it."""
_BLACK_SPREAD = 4


def is_black(image: np.ndarray) -> bool:
    """Dark and without features. A sensor's noise is averaged away, and a face in a dim room is not."""
    step = max(len(image) // 96, 1)
    patches = cv2.resize(image[::step, ::step], (16, 12), interpolation=cv2.INTER_AREA).mean(-1)
    return bool(patches.max() <= _BLACK_LEVEL and np.ptp(patches) <= _BLACK_SPREAD)


class CameraWatch:
    """Keeps a live source's `rate_hz` and `trouble` up to date, and points each trouble out once."""

    def __init__(self, source: Source, expected_hz: float | None) -> None:
        self._source, self._expected_hz = source, expected_hz
        self._recent: deque[tuple[int, float]] = deque()
        self._lit_s: float | None = None
        self._rate_told = self._black_told = False

    def see(self, frame: Frame, captured: int) -> None:
        """`captured` counts the camera's pictures, with those that the reader was too slow for."""
        self._watch_light(frame.image, frame.position_s)
        self._watch_rate(captured, frame.position_s)

    def _watch_light(self, image: np.ndarray, time_s: float) -> None:
        if self._lit_s is None or not is_black(image):
            self._lit_s = time_s
        self._source.trouble = BLACK if time_s - self._lit_s >= _BLACK_S else ""
        if self._source.trouble and not self._black_told:
            self._black_told = True
            self._source.notify(f"{self._source.name}: {BLACK}")

    def _watch_rate(self, captured: int, time_s: float) -> None:
        self._recent.append((captured, time_s))
        while len(self._recent) > 2 and time_s - self._recent[1][1] >= RATE_CHECK_S:
            self._recent.popleft()
        since, since_s = self._recent[0]
        if time_s == since_s or captured < since:
            return
        rate_hz = self._source.rate_hz = (captured - since) / (time_s - since_s)
        if self._rate_told or time_s - since_s < RATE_CHECK_S:
            return
        if rate_hz < LOW_RATE_SHARE * (self._expected_hz or DEFAULT_RATE_HZ):
            note = (
                f"gives only {rate_hz:.0f} frames a second. More light, a shorter exposure or a smaller size may help"
            )
        elif self._expected_hz and rate_hz > self._expected_hz / LOW_RATE_SHARE:
            note = f"ignores the rate asked for, and gives {rate_hz:.0f} frames a second"
        else:
            return
        self._rate_told = True
        self._source.notify(f"{self._source.name} {note}")
