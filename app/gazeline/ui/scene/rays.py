"""A gaze as a ray through the scene, and the spot where it meets the screen."""

import math

import numpy as np

from gazeline.geometry.angles import unit
from gazeline.geometry.screen import Screen
from gazeline.sample import GazeSample
from gazeline.shapes import DARK, WHITE, Colour, Polygon, Solid, axes_along, circle, ring
from gazeline.ui.scene.viewpoint import Viewpoint

_WIDEST_DEG = 12.0
_HEAD_MM = 46.0
_HEAD = Solid.tapered((-_HEAD_MM, 11), (0, 0))
_HEAD_EDGE = Solid.tapered((-_HEAD_MM - 1, 12.5), (3, 0.3))
_ROD, _CONE = Solid.tapered((0, 1), (1, 1), sides=8), Solid.tapered((0, 0.05), (1, 1), sides=24)
_DOWN = axes_along(np.array([0.0, 1, 0]))
_DISC, _RIM = circle(0, 1), ring(0, 1, 0.12)


def spot_mm(sample: GazeSample, screen: Screen | None) -> np.ndarray | None:
    """Where a gaze lands, if it is on the screen."""
    point_px = sample.screen_px
    if screen is None or point_px is None or (point_px < 0).any() or (point_px > screen.size_px).any():
        return None
    return screen.to_camera_mm(point_px)


def plumb_line(viewpoint: Viewpoint, point_mm: np.ndarray, floor_mm: float, colour: Colour) -> list[Polygon]:
    """Down to the floor from a point in the air, whose depth could not be told otherwise."""
    scale, height_mm = viewpoint.framing.radius_mm / 400, floor_mm - point_mm[1]
    if not 0 < height_mm < 2 * viewpoint.framing.radius_mm:
        return []
    line = viewpoint.place(point_mm, _DOWN * [[0.8 * scale], [0.8 * scale], [height_mm]])
    foot = viewpoint.place(point_mm + height_mm * _DOWN[2], _DOWN, 12 * scale)
    return [Polygon(foot.project(_DISC), colour, 0.3), _ROD.silhouette(line, colour, 0.3)]


def ray_shapes(
    viewpoint: Viewpoint,
    origin_mm: np.ndarray,
    end_mm: np.ndarray,
    uncertainty_deg: float,
    screen: Screen | None,
    colour: Colour,
    opacity: float,
) -> list[Polygon]:
    """An arrow in a cone as wide as the uncertainty. Give the `screen` if the ray ends on it."""
    length_mm, axes = math.dist(origin_mm, end_mm), axes_along(unit(end_mm - origin_mm))
    spread_mm = max(18, length_mm * math.tan(math.radians(min(uncertainty_deg, _WIDEST_DEG))))
    scale = viewpoint.framing.radius_mm / 400
    shapes = []
    if screen:
        spot = viewpoint.place(end_mm, screen.axes, spread_mm)
        shapes += [
            Polygon(spot.project(_DISC), colour, 0.3 * opacity),
            Polygon(spot.project(_RIM), WHITE, opacity),
        ]
    cone = viewpoint.place(origin_mm, axes * [[spread_mm], [spread_mm], [length_mm]])
    rod = viewpoint.place(origin_mm, axes * [[2 * scale], [2 * scale], [length_mm - _HEAD_MM * scale]])
    tip = viewpoint.place(end_mm, axes, scale)
    shaft = [_ROD.silhouette(rod, colour, opacity)]
    head = [_HEAD_EDGE.silhouette(tip, DARK, 0.7 * opacity**2), *_HEAD.facets(tip, colour, opacity)]
    parts = shaft + head if tip.viewer_mm[2] > -_HEAD_MM else head + shaft
    return [*shapes, _CONE.silhouette(cone, colour, 0.13 * opacity), *parts]
