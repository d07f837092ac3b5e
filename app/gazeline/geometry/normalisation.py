"""Data normalisation (Zhang, Sugano and Bulling, 2018).

A virtual camera turns to face the eyes, cancels head roll and stands at a fixed distance. Gaze is rotated
between the two cameras, never scaled. Profiles store crops, so these constants are part of their format.
"""

import math
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from gazeline.geometry.camera import Camera
from gazeline.geometry.warp import Warp

CROP_SIZE_PX = (208, 128)
_ORIGIN_PX = (103.5, 55.5)
CROP_ORIGIN_PX = np.array(_ORIGIN_PX)
CROP_PX_PER_MM = 1.5

_CORNERS_PX = np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) * CROP_SIZE_PX - 0.5


def facing_rotation(point_mm: np.ndarray, across: np.ndarray) -> np.ndarray:
    """From camera axes to those of a camera turned to face a point, with the direction `across` level in it."""
    forward = point_mm.tolist()
    down = _cross(forward, across.tolist())
    rows = _cross(down, forward), down, forward
    return np.array(rows) / [[math.hypot(*row)] for row in rows]


def _cross(one: list[float], other: list[float]) -> list[float]:
    (a, b, c), (x, y, z) = one, other
    return [b * z - c * y, c * x - a * z, a * y - b * x]  # np.cross is slow


@dataclass(frozen=True, eq=False)
class Normalisation:
    camera_to_crop: np.ndarray
    """The rotation from camera axes to the virtual camera's."""
    warp: Warp
    distance_mm: float

    @classmethod
    def facing(cls, camera: Camera, origin_mm: np.ndarray, head_to_camera: np.ndarray) -> Self:
        to_crop, distance_mm = facing_rotation(origin_mm, head_to_camera[:, 0]), math.hypot(*origin_mm.tolist())
        warp = Warp(camera, to_crop, CROP_PX_PER_MM * distance_mm, _ORIGIN_PX, CROP_SIZE_PX)
        return cls(to_crop, warp, distance_mm)

    def to_crop_px(self, points_px: np.ndarray) -> np.ndarray:
        """(N, 2) frame pixels as crop pixels."""
        return self.warp.from_image_px(points_px)

    def crop(self, image: np.ndarray, corner_px: tuple[int, int] = (0, 0)) -> np.ndarray:
        """The virtual camera's picture of a frame, or of the part of one that starts at `corner_px`.

        A large face is averaged down first, so that it does not alias.
        """
        outline = self.warp.to_image_px(_CORNERS_PX) - corner_px
        shrink = int(math.dist(*outline[:2].tolist()) / CROP_SIZE_PX[0] + 0.4)
        if shrink > 1:
            left, top = np.maximum(outline.min(0).astype(int) - shrink, 0).tolist()
            right, bottom = np.minimum(outline.max(0).astype(int) + 2 * shrink, image.shape[1::-1]).tolist()
            width, height = (right - left) // shrink, (bottom - top) // shrink
            if width > 0 and height > 0:
                region = image[top : top + height * shrink, left : left + width * shrink]
                image = cv2.resize(region, (width, height), interpolation=cv2.INTER_AREA)
                return self.warp.picture(image, (corner_px[0] + left, corner_px[1] + top), shrink)
        return self.warp.picture(image, corner_px)

    def crop_depth_mm(self, depth_mm: np.ndarray) -> np.ndarray:
        """How far each crop pixel lies behind the origin, along the virtual camera's axis; NaN where unknown."""
        z_mm = self.warp.picture(depth_mm, exact=True).astype(np.float32)
        z_mm[z_mm == 0] = np.nan
        # The sensor measures along its own axis; each pixel's ray turns that into the virtual camera's.
        x, y = (
            (np.arange(size, dtype=np.float32) - centre) / (CROP_PX_PER_MM * self.distance_mm)
            for size, centre in zip(CROP_SIZE_PX, CROP_ORIGIN_PX, strict=True)
        )
        along = self.camera_to_crop[:, 2]
        return (z_mm / (along[0] * x + along[1] * y[:, None] + along[2]) - self.distance_mm).astype(np.float32)
