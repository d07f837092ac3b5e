"""The picture that a virtual camera, at the real one's place, takes of a frame."""

from dataclasses import dataclass
from functools import cache, cached_property

import cv2
import numpy as np

from gazeline.geometry.camera import Camera

type Span = tuple[int, int]

_SPARE_PX, _SPARE_SHARE = 3, 0.02
"""For the blending of pixels, and for a lens that bends an edge out between the points of the outline."""


@dataclass(frozen=True, eq=False)
class Warp:
    camera: Camera
    camera_to_view: np.ndarray
    focal_px: float
    centre_px: tuple[float, float]
    size_px: tuple[int, int]

    def to_image_px(self, points_px: np.ndarray) -> np.ndarray:
        """(N, 2) pixels of the virtual camera as the frame's."""
        if self._homography is not None:
            return cv2.perspectiveTransform(points_px[None], self._homography)[0]
        return self.camera.project(points_px @ self._to_rays[:, :2].T + self._to_rays[:, 2])

    def from_image_px(self, points_px: np.ndarray) -> np.ndarray:
        if self._homography is not None:
            return cv2.perspectiveTransform(points_px.astype(float)[None], cv2.invert(self._homography)[1])[0]
        rays = self.camera.rays(points_px) @ self.camera_to_view.T
        return rays[:, :2] / rays[:, 2:] * self.focal_px + self.centre_px

    def spans_px(self, image_size_px: tuple[int, int]) -> tuple[Span, Span]:
        """The start and stop of the frame's columns, and of its rows, that hold what it shows. Neither is empty."""
        columns_px, rows_px = self.to_image_px(_outline_px(self.size_px)).T.tolist()
        return _span_px(columns_px, image_size_px[0]), _span_px(rows_px, image_size_px[1])

    def picture(
        self, image: np.ndarray, corner_px: tuple[int, int] = (0, 0), shrink: int = 1, exact: bool = False
    ) -> np.ndarray:
        """The `image` may have been cut from the frame at `corner_px`, and then averaged down by `shrink`.

        With `exact`, as for depth, pixels are never blended, and those outside the image are 0.
        """
        blend, border = (cv2.INTER_NEAREST, cv2.BORDER_CONSTANT) if exact else (cv2.INTER_LINEAR, cv2.BORDER_REPLICATE)
        left_px, top_px = (each + (shrink - 1) / 2 for each in corner_px)
        from_frame = np.array([[1 / shrink, 0, -left_px / shrink], [0, 1 / shrink, -top_px / shrink], [0, 0, 1]])
        if self._homography is not None:
            to_image = from_frame @ self._homography
            return cv2.warpPerspective(image, to_image, self.size_px, None, blend | cv2.WARP_INVERSE_MAP, border)
        matrix = from_frame @ self.camera.matrix
        from_rays = np.linalg.inv(self._to_rays)
        maps = cv2.initUndistortRectifyMap(
            matrix, self.camera.distortion, from_rays, np.eye(3), self.size_px, cv2.CV_32FC1
        )
        return cv2.remap(image, *maps, blend, borderMode=border)

    @cached_property
    def _homography(self) -> np.ndarray | None:
        """The whole map, where the lens has no distortion."""
        return None if self.camera.distorts else self.camera.matrix @ self._to_rays

    @cached_property
    def _to_rays(self) -> np.ndarray:
        (x_px, y_px), focal_px = self.centre_px, self.focal_px
        return self.camera_to_view.T @ np.array([[1.0, 0.0, -x_px], [0.0, 1.0, -y_px], [0.0, 0.0, focal_px]]) / focal_px


@cache
def _outline_px(size_px: tuple[int, int]) -> np.ndarray:
    """A picture's corners, and the middles of its edges."""
    return np.array([[0, 0], [1, 0], [2, 0], [2, 1], [2, 2], [1, 2], [0, 2], [0, 1]]) / 2 * size_px - 0.5


def _span_px(places_px: list[float], side_px: int) -> Span:
    least_px, most_px = (int(min(side_px - 1, max(0, each))) for each in (min(places_px), max(places_px)))
    spare_px = _SPARE_PX + int(_SPARE_SHARE * (most_px - least_px))
    return max(least_px - spare_px, 0), min(most_px + spare_px, side_px)
