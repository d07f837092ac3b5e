"""What to draw over a frame, as shapes in the frame's pixels. The window and the video only paint them."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from gazeline.face.landmarks import FOREHEAD, NOSE_TIP
from gazeline.face.observation import Observation
from gazeline.geometry.camera import Camera
from gazeline.tracker import Tracked

Colour = tuple[int, int, int]
"""Red, green, blue."""

ARROW_MM = 130.0
AXIS_MM = 50.0
FACE_COLOURS: tuple[Colour, ...] = ((61, 220, 190), (255, 184, 77), (122, 168, 255), (255, 122, 182))
AXIS_COLOURS: tuple[Colour, ...] = ((255, 95, 95), (110, 225, 110), (95, 150, 255))
MESH_COLOUR: Colour = (225, 235, 240)

_ARROW_RINGS_MM = np.array([(0, 0.6), (ARROW_MM - 16, 1.2), (ARROW_MM - 16, 4.2), (ARROW_MM, 0)])
_CIRCLE = np.array([[np.cos(turn), np.sin(turn)] for turn in np.linspace(0, 2 * np.pi, 16, endpoint=False)])


@dataclass(frozen=True, eq=False)
class Polygon:
    """Convex and filled."""

    points_px: np.ndarray
    colour: Colour


@dataclass(frozen=True, eq=False)
class Dots:
    points_px: np.ndarray
    colour: Colour
    radius_px: float


@dataclass(frozen=True, eq=False)
class Label:
    text: str
    centre_px: np.ndarray
    colour: Colour
    height_px: float


Shape = Polygon | Dots | Label


def shapes_of(tracked: Tracked, head_axes: bool = False, mesh: bool = False) -> list[Shape]:
    """The shapes for a result as it is, in the order in which to paint them."""
    camera, shapes = tracked.frame.camera, list[Shape]()
    for face in sorted(tracked.faces, key=lambda face: -face.observation.origin_mm[2]):
        seen = face.observation
        colour = FACE_COLOURS[seen.face_id % len(FACE_COLOURS) if len(tracked.faces) > 1 else 0]
        px_per_mm = camera.matrix[0, 0] / seen.origin_mm[2]
        if mesh and seen.landmarks_px is not None:
            shapes.append(Dots(seen.landmarks_px, MESH_COLOUR, max(0.5, 0.5 * px_per_mm)))
        if head_axes:
            shapes += _head_axes(seen, camera)
        if face.sample.status == "ok" and (direction := face.sample.direction) is not None:
            shapes += _arrows(camera, seen.eyes_mm, direction, colour)
        if len(tracked.faces) > 1 and seen.landmarks_px is not None:
            shapes.append(Label(str(seen.face_id), seen.landmarks_px[FOREHEAD], colour, max(10, 16 * px_per_mm)))
    return shapes


def _arrows(camera: Camera, eyes_mm: np.ndarray, direction: np.ndarray, colour: Colour) -> list[Polygon]:
    """A solid shaft and cone from each eye. Near the camera they shrink, so that they never reach the lens."""
    arrow_mm = _round_body(direction, _ARROW_RINGS_MM) * min(1.0, eyes_mm[:, 2].min() / (3 * ARROW_MM))
    parts_px = camera.project((eyes_mm[:, None] + arrow_mm).reshape(-1, 3)).reshape(4, -1, 2)
    shade = (colour[0] * 4 // 5, colour[1] * 4 // 5, colour[2] * 4 // 5)
    return list(map(_outline, parts_px, (shade, colour, shade, colour)))


def _head_axes(seen: Observation, camera: Camera) -> list[Polygon]:
    """Rods to the person's left, to the top of the head and along the nose, from the tip of the nose."""
    start_mm = seen.origin_mm
    if seen.landmarks_px is not None:
        start_mm = camera.rays(seen.landmarks_px[[NOSE_TIP]])[0] * start_mm[2]
    rings_mm = np.array([(0, 0.7), (min(AXIS_MM, start_mm[2] / 3), 0.7)])
    return [
        _outline(camera.project(start_mm + _round_body(axis, rings_mm)), colour)
        for axis, colour in zip((seen.head_to_camera * (1, -1, -1)).T, AXIS_COLOURS, strict=True)
    ]


def _round_body(axis: np.ndarray, rings_mm: np.ndarray) -> np.ndarray:
    """(N, 3) points on rings about an axis, which are given as rows of distance along it and radius."""
    x, y, z = axis.tolist()
    # Two directions at right angles to the axis and to each other, written out since np.cross is slow.
    length = math.hypot(x, z)
    sin, cos = (x / length, z / length) if length else (0.0, 1.0)
    ring = _CIRCLE @ ((cos, 0, -sin), (-y * sin, length, -y * cos))
    return (rings_mm[:, :1, None] * axis + rings_mm[:, 1:, None] * ring).reshape(-1, 3)


def _outline(points_px: np.ndarray, colour: Colour) -> Polygon:
    return Polygon(cv2.convexHull(points_px.astype(np.float32))[:, 0], colour)
