"""The monitor that the pointer stays on."""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from gazeline.geometry.screen import Screen
from gazeline.sample import GazeSample

USUAL_WIDTH_DEG = 45.0
_USUAL_DISTANCE_MM = 600.0
OFF_SCREEN_DEG = 5.0
"""A look at the edge is measured up to this far beyond it."""


@dataclass(frozen=True)
class Monitor:
    """Pixels here are the units of the system's pointer, which on macOS are points. They count from `corner_px`."""

    size_px: tuple[int, int]
    corner_px: tuple[int, int] = (0, 0)
    width_deg: float = USUAL_WIDTH_DEG
    """As the user sees it."""
    mirrored: bool = False
    """Whether the camera flips its picture."""

    def placed_as(self, screen: Screen) -> Self:
        """With what a calibration knows of it."""
        width_deg = 2 * math.degrees(math.atan(screen.size_mm[0] / 2 / _USUAL_DISTANCE_MM))
        return replace(self, width_deg=width_deg, mirrored=bool(screen.axes[0, 0] > 0))

    @property
    def px_per_deg(self) -> float:
        return self.size_px[0] / self.width_deg

    @property
    def centre_px(self) -> np.ndarray:
        return np.array(self.size_px) / 2

    def clamped(self, point_px: np.ndarray) -> np.ndarray:
        return np.minimum(np.maximum(point_px, 0), (self.size_px[0] - 1, self.size_px[1] - 1))

    def looked_at(self, gaze_px: np.ndarray) -> bool:
        margin_px = OFF_SCREEN_DEG * self.px_per_deg
        return all(
            -margin_px < at_px < side_px + margin_px for at_px, side_px in zip(gaze_px, self.size_px, strict=True)
        )

    def gaze_px(self, sample: GazeSample) -> np.ndarray | None:
        if (point_px := sample.screen_px) is None:
            return None
        return point_px * self.size_px / np.array([sample.screen_width_px, sample.screen_height_px])

    def turn_deg(self, yaw_deg: float | None, pitch_deg: float | None) -> np.ndarray:
        """A sample's angles as a turn to the user's right, and down."""
        return np.array([yaw_deg, pitch_deg]) * (1 if self.mirrored else -1, -1)


def whole_px(point_px: np.ndarray) -> tuple[int, int]:
    return round(point_px[0]), round(point_px[1])
