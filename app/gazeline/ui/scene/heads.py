"""A plain head in a face's pose, and the points that a depth camera sees of the face."""

from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files

import cv2
import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QImage

from gazeline.face.observation import Observation
from gazeline.geometry.angles import unit
from gazeline.shapes import TO_LIGHT, Placed, axes_along
from gazeline.sources.frame import Frame

CENTRE_MM = np.array([0.0, 25, 70])
"""In head axes: the middle of a ball of RADIUS_MM that holds the head and neck."""
RADIUS_MM = 165.0

_SKIN_BGR = np.array([205.0, 184, 168])
_NECK_FADES_MM = (105, 160)
_POINTS_ACROSS = 64
_FACE_MM = 135.0
_LARGEST_PX = 360
_STEP_RAD = 0.05
_SHIFT = 3


@dataclass(frozen=True, eq=False)
class Sprite:
    image: QImage
    area: QRectF


def head_sprite(head: Placed, pixel_ratio: float, face: tuple[np.ndarray, np.ndarray] | None = None) -> Sprite:
    """`face` is from `face_points`. The head is small enough to be drawn without perspective."""
    centre_mm = head.origin_mm + CENTRE_MM @ head.axes
    [(x_px, y_px)] = head.camera.project(centre_mm[None]).tolist()
    radius_px = RADIUS_MM * head.camera.matrix[0, 0] / centre_mm[2]
    size_px = int(np.clip(24 * round(radius_px * pixel_ratio / 12), 24, _LARGEST_PX))
    to_sprite = head.axes @ axes_along(unit(centre_mm)).T
    # Rounded, so that a head that barely moves is not drawn again.
    pixels = _head(tuple((np.round(cv2.Rodrigues(to_sprite)[0].ravel() / _STEP_RAD) * _STEP_RAD).tolist()), size_px)
    if face is not None:
        pixels = _with_points(pixels // 2, (face[0] - CENTRE_MM) @ to_sprite, face[1])
    image = QImage(pixels.data, size_px, size_px, QImage.Format.Format_ARGB32_Premultiplied)
    return Sprite(image, QRectF(x_px - radius_px, y_px - radius_px, 2 * radius_px, 2 * radius_px))


def face_points(frame: Frame, seen: Observation) -> tuple[np.ndarray, np.ndarray] | None:
    """What the depth image has near a face: (N, 3) points in head axes, and their colours. None with no depth."""
    if frame.depth_mm is None:
        return None
    middle_mm = seen.origin_mm + seen.head_to_camera @ (0, 20, 20)
    reach_px = _FACE_MM * frame.camera.matrix[0, 0] / middle_mm[2]
    steps_px = np.linspace(-reach_px, reach_px, _POINTS_ACROSS)
    points_px = np.dstack(np.meshgrid(steps_px, steps_px)).reshape(-1, 2) + frame.camera.project(middle_mm[None])
    points_px = points_px[((points_px >= 0) & (points_px < frame.depth_mm.shape[::-1])).all(1)].astype(int)
    if not len(points_px):
        return None
    rows, columns = points_px[:, 1], points_px[:, 0]
    points_mm = frame.camera.rays(points_px) * frame.depth_mm[rows, columns, None]
    near = (np.linalg.norm(points_mm - middle_mm, axis=1) < _FACE_MM) & (points_mm[:, 2] > 0)
    return (points_mm[near] - seen.origin_mm) @ seen.head_to_camera, frame.image[rows[near], columns[near]]


@cache
def _mesh() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each triangle's corners about the centre, its normal and its opacity."""
    with files("gazeline.assets").joinpath("scene_head.npz").open("rb") as file, np.load(file) as stored:
        corners_mm = stored["points_mm"].astype(float)[stored["triangles"]]
    opacities = np.interp(corners_mm[..., 1].mean(1), _NECK_FADES_MM, (1, 0))
    corners_mm, opacities = corners_mm[opacities > 0], opacities[opacities > 0]
    normals = unit(np.cross(corners_mm[:, 1] - corners_mm[:, 0], corners_mm[:, 2] - corners_mm[:, 0]))
    return corners_mm - CENTRE_MM, normals, opacities


@lru_cache(32)
def _head(rotation_rad: tuple[float, ...], size_px: int) -> np.ndarray:
    """Premultiplied BGRA. OpenCV fills hundreds of triangles far sooner than QPainter, and leaves no seams."""
    corners_mm, normals, opacities = _mesh()
    rotation = cv2.Rodrigues(np.array(rotation_rad))[0]
    normals = normals @ rotation
    seen = np.flatnonzero(normals[:, 2] < 0.05)
    corners_mm = (corners_mm[seen].reshape(-1, 3) @ rotation).reshape(-1, 3, 3)
    light = 0.2 + 0.5 * ((1 + normals[seen] @ TO_LIGHT) / 2) ** 1.5 - 0.3 * normals[seen, 2]
    colours = np.column_stack([light[:, None] * _SKIN_BGR, np.full(len(seen), 255)]) * opacities[seen, None]
    corners = np.round((corners_mm[..., :2] / RADIUS_MM + 1) * size_px * 2**_SHIFT).astype(np.int32)
    order = np.argsort(-corners_mm[..., 2].sum(1))
    pixels = np.zeros((2 * size_px, 2 * size_px, 4), np.uint8)
    for triangle, colour in zip(corners[order], colours[order].tolist(), strict=True):
        cv2.fillConvexPoly(pixels, triangle, colour, cv2.LINE_8, _SHIFT)
    return cv2.resize(pixels, (size_px, size_px), interpolation=cv2.INTER_AREA)


def _with_points(pixels: np.ndarray, points_mm: np.ndarray, colours: np.ndarray) -> np.ndarray:
    size_px, order = len(pixels), np.argsort(-points_mm[:, 2])
    dot_px = max(1, round(size_px / 130))
    columns, rows = ((points_mm[order, :2] / RADIUS_MM + 1) * size_px / 2).astype(int).clip(0, size_px - dot_px).T
    opaque = np.column_stack([colours[order], np.full(len(order), 255, np.uint8)])
    for down, right in np.ndindex(dot_px, dot_px):
        pixels[rows + down, columns + right] = opaque
    return pixels
