"""Where the scene is seen from."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from gazeline.geometry.angles import to_direction
from gazeline.geometry.camera import Camera
from gazeline.shapes import Placed, axes_along

ELEVATIONS_DEG = (-10.0, 85.0)
ZOOMS = (0.5, 3.0)

_DISTANCE_RADII = 3.4
_SMALLEST_RADIUS_MM = 300.0
_UPRIGHT = np.eye(3)


@dataclass(frozen=True)
class Turn:
    """What the user sets. It starts over the shoulder, where both the face's profile and the screen show."""

    azimuth_deg: float = 58.0
    """0 is from behind the user, and 180 from behind the camera."""
    elevation_deg: float = 16.0
    zoom: float = 1.0

    def moved(self, right_deg: float = 0, down_deg: float = 0, zoom: float = 1) -> Self:
        """As if the scene were dragged that way."""
        return replace(
            self,
            azimuth_deg=(self.azimuth_deg - right_deg) % 360,
            elevation_deg=float(np.clip(self.elevation_deg + down_deg, *ELEVATIONS_DEG)),
            zoom=float(np.clip(self.zoom * zoom, *ZOOMS)),
        )


@dataclass(frozen=True, eq=False)
class Framing:
    """The ball that is kept in view."""

    centre_mm: np.ndarray
    radius_mm: float

    @classmethod
    def around(cls, points_mm: np.ndarray) -> Self:
        centre_mm = (points_mm.min(0) + points_mm.max(0)) / 2
        return cls(centre_mm, max(_SMALLEST_RADIUS_MM, float(np.linalg.norm(points_mm - centre_mm, axis=1).max())))

    def difference(self, other: Self) -> float:
        """As a share of the radius."""
        moved_mm = float(np.linalg.norm(self.centre_mm - other.centre_mm))
        return (moved_mm + abs(self.radius_mm - other.radius_mm)) / self.radius_mm

    def towards(self, other: Self, share: float) -> Self:
        return replace(
            self,
            centre_mm=self.centre_mm + share * (other.centre_mm - self.centre_mm),
            radius_mm=self.radius_mm + share * (other.radius_mm - self.radius_mm),
        )


@dataclass(frozen=True, eq=False)
class Viewpoint:
    """It stays well outside the framed ball and zooms with its lens, so nothing framed is ever behind it."""

    turn: Turn
    framing: Framing
    size_px: tuple[int, int]

    @cached_property
    def axes(self) -> np.ndarray:
        """Rows: the viewer's right, down and forward."""
        return axes_along(to_direction(np.radians([self.turn.azimuth_deg, -self.turn.elevation_deg])))

    @cached_property
    def position_mm(self) -> np.ndarray:
        return self.framing.centre_mm - _DISTANCE_RADII * self.framing.radius_mm * self.axes[2]

    @cached_property
    def camera(self) -> Camera:
        # Scenes are long and low, so the ball may be cut at the top and bottom.
        radius_px = min(0.47 * self.size_px[0], 0.62 * self.size_px[1])
        return Camera.centred(*self.size_px, _DISTANCE_RADII * radius_px * self.turn.zoom)

    def to_viewer_mm(self, points_mm: np.ndarray) -> np.ndarray:
        return (points_mm - self.position_mm) @ self.axes.T

    def project(self, points_mm: np.ndarray) -> np.ndarray:
        return self.camera.project(self.to_viewer_mm(points_mm))

    def place(self, origin_mm: np.ndarray, axes: np.ndarray = _UPRIGHT, scale: float = 1.0) -> Placed:
        return Placed(self.camera, self.to_viewer_mm(origin_mm), axes @ self.axes.T, scale)
