"""What to draw over a frame, as shapes in the frame's pixels. The window and the video only paint them.

The gaze is one arrow from between the eyes. Most looks are nearly at the camera, where a round arrow is a blob: so its
head is a pyramid, whose edges meet at the tip from any side, and rings recede behind it.
"""

import numpy as np

from gazeline.face.landmarks import FOREHEAD, NOSE_TIP
from gazeline.face.observation import Observation
from gazeline.geometry.camera import Camera
from gazeline.shapes import DARK, WHITE, Colour, Dots, Label, Placed, Polygon, Shape, Solid, ring
from gazeline.tracker import Tracked, TrackedFace

ARROW_MM = 200.0
"""For a face at USUAL_DISTANCE_MM."""
USUAL_DISTANCE_MM = 500.0
UNSURE_OPACITY = 0.45
FACE_COLOURS: tuple[Colour, ...] = ((61, 220, 190), (255, 184, 77), (122, 168, 255), (255, 122, 182))
AXIS_COLOURS: tuple[Colour, ...] = ((255, 95, 95), (110, 225, 110), (95, 150, 255))
MESH_COLOUR: Colour = (225, 235, 240)

_NECK_MM = 158.0
_SHAFT = Solid.tapered((0, 1.5), (_NECK_MM, 3.0)), Solid.tapered((-0.8, 2.3), (_NECK_MM, 3.7))
_HEAD = Solid.tapered((_NECK_MM, 10.5), (ARROW_MM, 0)), Solid.tapered((_NECK_MM - 0.5, 11.4), (ARROW_MM + 2, 0.2))
"""Each part, and a slightly larger one that outlines it against a light background."""
_BEAM = Solid.tapered((0, 2), (_NECK_MM, 17), sides=24)
_RINGS = [(ring(60, 7.7, 0.7), 0.6), (ring(110, 12.4, 0.7), 0.75), (ring(_NECK_MM, 17, 1.0), 1.0)]
_RING_EDGE = ring(_NECK_MM, 17, 2.1)
_AXIS = Solid.tapered((0, 0.8), (50, 0.8), sides=8)


def shapes_of(tracked: Tracked, head_axes: bool = False, mesh: bool = False) -> list[Shape]:
    """The shapes for a result as it is, in the order in which to paint them."""
    shapes = list[Shape]()
    for face in sorted(tracked.faces, key=lambda face: -face.observation.origin_mm[2]):
        seen, colour = face.observation, colour_of(face, tracked)
        camera = _pinhole_at(tracked.frame.camera, seen.origin_mm)
        px_per_mm = camera.matrix[0, 0] / seen.origin_mm[2]
        if mesh and seen.landmarks_px is not None:
            shapes.append(Dots(seen.landmarks_px, MESH_COLOUR, max(0.5, 0.5 * px_per_mm)))
        if head_axes:
            shapes += _head_axes(seen, camera)
        if len(tracked.faces) > 1 and seen.landmarks_px is not None:
            shapes.append(Label(str(seen.face_id), seen.landmarks_px[FOREHEAD], colour, max(10, 14 * px_per_mm)))
        if (opacity := opacity_of(face)) and (direction := face.sample.direction) is not None:
            shapes += arrow(Placed.along(camera, seen.origin_mm, direction, _scale(seen.origin_mm)), colour, opacity)
    return shapes


def colour_of(face: TrackedFace, tracked: Tracked) -> Colour:
    return FACE_COLOURS[face.observation.face_id % len(FACE_COLOURS) if len(tracked.faces) > 1 else 0]


def opacity_of(face: TrackedFace) -> float:
    return {"ok": 1.0, "unsure": UNSURE_OPACITY}.get(face.sample.status, 0.0)


def arrow(placed: Placed, colour: Colour, opacity: float = 1.0) -> list[Polygon]:
    """ARROW_MM long, along z."""
    beam = _BEAM.silhouette(placed, colour, 0.16 * opacity)
    edge = Polygon(placed.project(_RING_EDGE), DARK, 0.35 * opacity**2)
    rings = [Polygon(placed.project(outline_mm), WHITE, share * opacity) for outline_mm, share in _RINGS]
    shaft, head = (
        [larger.silhouette(placed, DARK, 0.7 * opacity**2), *part.facets(placed, colour, opacity)]
        for part, larger in (_SHAFT, _HEAD)
    )
    if placed.viewer_mm[2] > _NECK_MM:
        return [beam, *rings[:-1], *shaft, edge, rings[-1], *head]
    return [*head, beam, edge, *rings, *shaft]


def _scale(origin_mm: np.ndarray) -> float:
    """A near face's arrow shrinks, so that it never reaches the lens. A far one's grows, so that it can be read."""
    share = float(origin_mm[2]) / USUAL_DISTANCE_MM
    return min(share, share**0.6)


def _pinhole_at(camera: Camera, point_mm: np.ndarray) -> Camera:
    """A lens with no distortion that sees the point at the same pixel. Arrows leave the picture, where it runs wild."""
    if not camera.distortion.any():
        return camera
    matrix = camera.matrix.copy()
    matrix[:2, 2] += (camera.project(point_mm[None]) - Camera(matrix).project(point_mm[None]))[0]
    return Camera(matrix)


def _head_axes(seen: Observation, camera: Camera) -> list[Polygon]:
    """Rods to the person's left, to the top of the head and along the nose, from the tip of the nose."""
    start_mm = seen.origin_mm
    if seen.landmarks_px is not None:
        start_mm = camera.rays(seen.landmarks_px[[NOSE_TIP]])[0] * start_mm[2]
    return [
        _AXIS.silhouette(Placed.along(camera, start_mm, axis, min(1, start_mm[2] / 150)), colour)
        for axis, colour in zip((seen.head_to_camera * (1, -1, -1)).T, AXIS_COLOURS, strict=True)
    ]
