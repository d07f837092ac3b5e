"""Flat shapes that any painter can fill, and simple solids as a camera sees them."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import cv2
import numpy as np

from gazeline.geometry.angles import unit
from gazeline.geometry.camera import Camera

Colour = tuple[int, int, int]
"""Red, green, blue."""

DARK: Colour = (6, 20, 24)
WHITE: Colour = (255, 255, 255)
TO_LIGHT = unit([-0.5, -0.8, -0.3])
"""In the viewer's axes: from above, and a little from the left and the front."""


@dataclass(frozen=True, eq=False)
class Polygon:
    """Filled. It may have a hole, which its outline reaches and runs round the other way."""

    points_px: np.ndarray
    colour: Colour
    opacity: float = 1.0


@dataclass(frozen=True, eq=False)
class Dots:
    points_px: np.ndarray
    colour: Colour
    radius_px: float


@dataclass(frozen=True, eq=False)
class Label:
    """Text on a dark disc."""

    text: str
    centre_px: np.ndarray
    colour: Colour
    height_px: float

    @property
    def radius_px(self) -> float:
        return self.height_px * max(1, 0.7 * len(self.text))


Shape = Polygon | Dots | Label


@dataclass(frozen=True, eq=False)
class Placed:
    """Axes of a thing's own, in front of a camera."""

    camera: Camera
    origin_mm: np.ndarray
    axes: np.ndarray
    """Rows: the thing's x, y and z in camera axes."""
    scale: float = 1.0

    @classmethod
    def along(cls, camera: Camera, origin_mm: np.ndarray, direction: np.ndarray, scale: float = 1.0) -> Self:
        return cls(camera, origin_mm, axes_along(direction), scale)

    @cached_property
    def viewer_mm(self) -> np.ndarray:
        """Where the camera is, in the thing's axes."""
        return self.axes @ self.origin_mm / -self.scale

    def project(self, points_mm: np.ndarray) -> np.ndarray:
        return self.camera.project(self.origin_mm + points_mm @ (self.scale * self.axes))


class Solid:
    """A convex body between two flat ends, each given as the same number of corners in the same order."""

    def __init__(self, start_mm: np.ndarray, end_mm: np.ndarray) -> None:
        self.points_mm = np.vstack([start_mm, end_mm])
        first = np.arange(count := len(start_mm))
        sides = np.column_stack([first, np.roll(first, -1), np.roll(first, -1) + count, first + count])
        self._faces = [face for face in (*sides, first, first + count) if np.ptp(self.points_mm[face], axis=0).any()]
        corners_mm = np.array([self.points_mm[face[:3]] for face in self._faces])
        normals = unit(np.cross(corners_mm[:, 1] - corners_mm[:, 0], corners_mm[:, 2] - corners_mm[:, 0]))
        outwards = np.sign((normals * (corners_mm[:, 0] - self.points_mm.mean(0))).sum(1))
        self._normals = normals * outwards[:, None]
        self._planes_mm = (self._normals * corners_mm[:, 0]).sum(1)

    @classmethod
    def tapered(cls, start_mm: tuple[float, float], end_mm: tuple[float, float], sides: int = 4) -> Self:
        """A rod or a spike along z. Each end is a distance and a radius."""
        return cls(circle(*start_mm, sides), circle(*end_mm, sides))

    @classmethod
    def box(cls, low_mm: tuple[float, float, float], high_mm: tuple[float, float, float]) -> Self:
        (left, top, near), (right, bottom, far) = low_mm, high_mm
        corners = (left, top), (right, top), (right, bottom), (left, bottom)
        return cls(*(np.array([(x, y, z) for x, y in corners]) for z in (near, far)))

    def facets(self, placed: Placed, colour: Colour, opacity: float = 1.0) -> list[Polygon]:
        """The faces that the camera sees, each shaded by how it meets the light."""
        points_px = placed.project(self.points_mm)
        seen = (self._normals @ placed.viewer_mm > self._planes_mm).tolist()
        lights = (self._normals @ (placed.axes @ TO_LIGHT)).tolist()
        return [
            Polygon(points_px[face], _lit(colour, (1 + light) / 2), opacity)
            for face, shows, light in zip(self._faces, seen, lights, strict=True)
            if shows
        ]

    def silhouette(self, placed: Placed, colour: Colour, opacity: float = 1.0) -> Polygon:
        return Polygon(cv2.convexHull(placed.project(self.points_mm).astype(np.float32))[:, 0], colour, opacity)


def axes_along(direction: np.ndarray) -> np.ndarray:
    """Rows: a level x, y, and z along the direction. Written out, since np.cross is slow."""
    x, y, z = direction.tolist()
    length = math.hypot(x, z)
    sin, cos = (x / length, z / length) if length else (0.0, 1.0)
    return np.array([(cos, 0, -sin), (-y * sin, length, -y * cos), (x, y, z)])


def circle(z_mm: float, radius_mm: float, count: int = 32) -> np.ndarray:
    """(count, 3) points about the z axis."""
    turns = np.linspace(0, 2 * np.pi, count, endpoint=False)
    return np.column_stack([radius_mm * np.cos(turns), radius_mm * np.sin(turns), np.full(count, z_mm)])


def ring(z_mm: float, radius_mm: float, width_mm: float) -> np.ndarray:
    """The outline of a flat ring about the z axis, for a Polygon."""
    outer, inner = circle(z_mm, radius_mm + width_mm / 2), circle(z_mm, radius_mm - width_mm / 2)
    return np.vstack([outer, outer[:1], inner[:1], inner[::-1]])


def _lit(colour: Colour, light: float) -> Colour:
    """From deep shade at 0 to a highlight at 1."""
    gain, gloss = 0.3 + 0.9 * light, 0.6 * light**5
    red, green, blue = (round(min(255, part * gain) * (1 - gloss) + 255 * gloss) for part in colour)
    return red, green, blue
