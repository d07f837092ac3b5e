"""Where a stimulus lies on a screen: whole, centred and as large as fits."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike


@dataclass(frozen=True)
class Placement:
    """Both kinds of pixel count from the top left corner, so a picture runs from 0 to its width."""

    stimulus_size_px: tuple[int, int]
    screen_size_px: tuple[float, float]

    @property
    def scale(self) -> float:
        """Screen pixels for each of the stimulus's."""
        return float(np.divide(self.screen_size_px, self.stimulus_size_px).min())

    @property
    def rectangle_px(self) -> tuple[float, float, float, float]:
        """Left, top, width and height on the screen."""
        width, height = (side * self.scale for side in self.stimulus_size_px)
        return (self.screen_size_px[0] - width) / 2, (self.screen_size_px[1] - height) / 2, width, height

    def screen_to_stimulus(self, points_px: ArrayLike) -> np.ndarray:
        return (np.asarray(points_px) - self.rectangle_px[:2]) / self.scale

    def stimulus_to_screen(self, points_px: ArrayLike) -> np.ndarray:
        return np.asarray(points_px) * self.scale + self.rectangle_px[:2]
