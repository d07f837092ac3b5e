"""From views of a checkerboard to a lens (Zhang, 2000), and how far to trust it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from gazeline.geometry.camera import Camera
from gazeline.lens.board import BoardView

FEWEST_VIEWS = 6
MOST_FOCAL_DOUBT = 0.003
"""One standard deviation, as a share: three of them stay within 1%."""
MOST_ERROR = 0.001
"""Of the picture's diagonal: 1.5 px at 720p."""

_WORTH_K3 = 0.9
_OUTLIER = 3
"""A view whose error is this many times the usual one was blurred, bent or miscounted."""


@dataclass(frozen=True, eq=False)
class LensFit:
    camera: Camera
    size_px: tuple[int, int]
    views: int
    error_px: float
    """The root mean square distance between the corners as found and as the lens would show them."""
    focal_doubt: float

    @property
    def fits(self) -> bool:
        return self.error_px <= MOST_ERROR * math.hypot(*self.size_px)

    @property
    def sure(self) -> bool:
        return self.fits and self.views >= FEWEST_VIEWS and self.focal_doubt <= MOST_FOCAL_DOUBT

    def __str__(self) -> str:
        focal_px = self.camera.matrix[0, 0]
        return (
            f"Focal length {focal_px:.0f} ± {focal_px * self.focal_doubt:.1f} px at {self.size_px[0]}×{self.size_px[1]}"
            f", from {self.views} views whose corners fit within {self.error_px:.2f} px"
        )


def fit_lens(views: Sequence[BoardView], size_px: tuple[int, int]) -> LensFit:
    errors_px = _fit(views, size_px)[1]
    views = [view for view, error in zip(views, errors_px, strict=True) if error <= _OUTLIER * np.median(errors_px)]
    # Where the lens does not call for k3, it fits noise and runs wild in the corners, which a board never reaches.
    plain, with_k3 = _fit(views, size_px, cv2.CALIB_FIX_K3)[0], _fit(views, size_px)[0]
    return with_k3 if with_k3.error_px < _WORTH_K3 * plain.error_px else plain


def _fit(views: Sequence[BoardView], size_px: tuple[int, int], flags: int = 0) -> tuple[LensFit, np.ndarray]:
    error_px, matrix, distortion, _, _, deviations, _, errors_px = cv2.calibrateCameraExtended(
        [view.corners_on_board for view in views],
        [view.corners_px for view in views],
        size_px,
        Camera.typical(*size_px).matrix,
        np.zeros(5),
        flags=cv2.CALIB_USE_INTRINSIC_GUESS | flags,
    )
    doubt = float(deviations.ravel()[0] / abs(matrix[0, 0]))
    return LensFit(Camera(matrix, distortion.ravel()), size_px, len(views), error_px, doubt), errors_px.ravel()
