"""A pinhole camera with OpenCV's lens distortion."""

import math
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import cv2
import numpy as np

from gazeline.geometry.distortion import Distortion

TYPICAL_DIAGONAL_FOV_DEG = 70.0


@dataclass(frozen=True, eq=False)
class Camera:
    matrix: np.ndarray
    distortion: np.ndarray = field(default_factory=lambda: np.zeros(5))
    assumed: bool = False
    """True when the field of view is a guess, so that distances are estimates."""

    @classmethod
    def centred(cls, width_px: int, height_px: int, focal_px: float, assumed: bool = False) -> Self:
        matrix = np.array([[focal_px, 0, (width_px - 1) / 2], [0, focal_px, (height_px - 1) / 2], [0, 0, 1]])
        return cls(matrix, assumed=assumed)

    @classmethod
    def typical(cls, width_px: int, height_px: int) -> Self:
        """An ordinary webcam that gives pictures of this size."""
        focal_px = math.hypot(width_px, height_px) / 2 / math.tan(math.radians(TYPICAL_DIAGONAL_FOV_DEG / 2))
        return cls.centred(width_px, height_px, focal_px, assumed=True)

    def project(self, points_mm: np.ndarray) -> np.ndarray:
        """(N, 3) points in camera axes as (N, 2) pixels."""
        flat = points_mm / points_mm[:, 2:]
        if self.distorts:
            flat[:, :2] = self._distortion.applied(flat[:, :2])
        return flat @ self.matrix[:2].T

    def rays(self, points_px: np.ndarray) -> np.ndarray:
        """(N, 2) pixels as the (N, 3) points at z = 1 that they show."""
        flat = cv2.undistortPoints(points_px.astype(float)[:, None], self.matrix, None)[:, 0]
        return np.column_stack([self._distortion.undone(flat) if self.distorts else flat, np.ones(len(flat))])

    @cached_property
    def distorts(self) -> bool:
        return any(self.distortion.flat)

    @cached_property
    def _distortion(self) -> Distortion:
        return Distortion(self.distortion)
