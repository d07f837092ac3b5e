"""Time spent at each place of a stimulus or a screen."""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from gazeline.recording.samples import Samples
from gazeline.study.placement import Placement

HEAT_SIGMA = 0.02
"""As a share of the screen's longer side: about 1° at a desk, so no finer than a webcam can tell."""
HEAT_CELLS = 240


@dataclass(frozen=True, eq=False)
class Heat:
    seconds: np.ndarray
    """In each cell of a grid over the stimulus."""
    sigma_cells: float

    @classmethod
    def of(cls, samples: Samples, rows: slice, placement: Placement) -> Self:
        size_px, valid = np.array(placement.stimulus_size_px), samples.valid[rows]
        columns, lines = np.maximum(np.round(size_px * HEAT_CELLS / size_px.max()), 1).astype(int)
        places = placement.screen_to_stimulus(samples.points_px[rows][valid]) / size_px
        within = ((places >= 0) & (places < 1)).all(1)
        x, y = (places[within] * (columns, lines)).astype(int).T
        durations_s = (samples.end_s[rows] - samples.time_s[rows])[valid][within]
        seconds = np.bincount(y * columns + x, durations_s, lines * columns).reshape(lines, columns)
        sigma_px = HEAT_SIGMA * max(placement.screen_size_px) / placement.scale
        return cls(seconds.astype(np.float32), sigma_px * HEAT_CELLS / size_px.max())

    def __add__(self, other: Self) -> Self:
        """Blurred as for the screen on which the stimulus was smallest."""
        return type(self)(self.seconds + other.seconds, max(self.sigma_cells, other.sigma_cells))

    def nearby_s(self) -> np.ndarray:
        """For each cell, the time spent there, with gaze nearby counting for less the further off it was."""
        blurred = cv2.GaussianBlur(self.seconds, (0, 0), self.sigma_cells, borderType=cv2.BORDER_CONSTANT)
        return blurred * float(2 * np.pi * self.sigma_cells**2)
