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
        self._cell_px = size_px[0] / CELLS
        self.seconds = np.zeros((max(1, round(size_px[1] / self._cell_px)), CELLS), np.float32)
        self._time_s: float | None = None

    def add(self, sample: GazeSample) -> None:
        before_s, self._time_s = self._time_s, sample.time_s
        if before_s is None or sample.time_s is None or (step_s := sample.time_s - before_s) <= 0:
            return
        self.seconds *= math.exp(-step_s / FADE_S)
        if sample.status == "ok" and sample.screen_x_px is not None and sample.screen_y_px is not None:
            row, column = int(sample.screen_y_px // self._cell_px), int(sample.screen_x_px // self._cell_px)
            if 0 <= row < len(self.seconds) and 0 <= column < CELLS:
                self.seconds[row, column] += min(step_s, _LONGEST_STEP_S)

    def image(self) -> QImage:
        spread = cv2.GaussianBlur(self.seconds, (0, 0), _SPREAD_CELLS, borderType=cv2.BORDER_CONSTANT)
        share = spread / max(float(spread.max()), _FULL_S / (2 * math.pi * _SPREAD_CELLS**2))
        colours = cv2.applyColorMap((70 + 165 * share).astype(np.uint8), cv2.COLORMAP_INFERNO)
        pixels = np.dstack([colours, (230 * np.minimum(3 * share, 1)).astype(np.uint8)])
        return QImage(pixels.data, CELLS, len(pixels), QImage.Format.Format_ARGB32)
