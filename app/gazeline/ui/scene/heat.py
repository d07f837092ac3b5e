"""Where on the screen the gaze has lately been."""

import math

import cv2
import numpy as np
from PySide6.QtGui import QImage

from gazeline.sample import GazeSample

CELLS = 96
"""Across the screen."""
FADE_S = 12.0

_SPREAD_CELLS = 5.0
_FULL_S = 1.2
_LONGEST_STEP_S = 0.2


class Heat:
    """Seconds spent in each cell of the screen, fading with the frames' own time. Nothing of it is stored."""

    def __init__(self, size_px: tuple[int, int]) -> None:
        self._size_px = size_px
        self.seconds = np.zeros((max(1, round(CELLS * size_px[1] / size_px[0])), CELLS), np.float32)
        self._time_s: float | None = None

    def add(self, sample: GazeSample) -> None:
        before_s, self._time_s = self._time_s, sample.time_s
        if before_s is None or sample.time_s is None or (step_s := sample.time_s - before_s) <= 0:
            return
        self.seconds *= math.exp(-step_s / FADE_S)
        if sample.status == "ok" and sample.screen_x_px is not None and sample.screen_y_px is not None:
            x_px, y_px = sample.screen_x_px, sample.screen_y_px
            (width_px, height_px), rows = self._size_px, len(self.seconds)
            if 0 <= x_px < width_px and 0 <= y_px < height_px:
                self.seconds[int(y_px * rows / height_px), int(x_px * CELLS / width_px)] += min(step_s, _LONGEST_STEP_S)

    def image(self) -> QImage:
        spread = cv2.GaussianBlur(self.seconds, (0, 0), _SPREAD_CELLS, borderType=cv2.BORDER_CONSTANT)
        share = spread / max(float(spread.max()), _FULL_S / (2 * math.pi * _SPREAD_CELLS**2))
        colours = cv2.applyColorMap((70 + 165 * share).astype(np.uint8), cv2.COLORMAP_INFERNO)
        pixels = np.dstack([colours, (230 * np.minimum(3 * share, 1)).astype(np.uint8)])
        return QImage(pixels.data, CELLS, len(pixels), QImage.Format.Format_ARGB32)
