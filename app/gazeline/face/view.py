"""A virtual camera that frames one face for the mesh.

It is turned towards the face, so a face in a corner of a wide lens looks as it would in the middle, and its pose
needs no correction. A view is a direction and an angle, and so holds when the picture changes size.
"""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from gazeline.face import canonical, landmarks
from gazeline.face.exposure import brightened
from gazeline.geometry.camera import Camera
from gazeline.geometry.normalisation import facing_rotation
from gazeline.geometry.warp import Warp
from gazeline.sources.frame import Frame

VIEW_PX = 192
MIDDLE_PX = (VIEW_PX - 1) / 2

_MARGIN = 1.5
"""The view's width over the face's, as the mesh was trained."""


@dataclass(frozen=True, eq=False)
class FaceView:
    camera_to_view: np.ndarray
    focal_px: float

    @classmethod
    def around(cls, camera: Camera, five_points_px: np.ndarray) -> Self:
        """From MTCNN's five points, by laying the average face over them."""
        right_eye, left_eye, _, right_lip, left_lip = rays = camera.rays(five_points_px)
        down_x, down_y, _ = right_lip + left_lip - right_eye - left_eye
        across = left_eye + left_lip - right_eye - right_lip + [down_y, -down_x, 0]
        rotation = facing_rotation(rays.mean(0), across)
        rays = rays @ rotation.T
        flat, five_mm = rays[:, :2] / rays[:, 2:], canonical.FIVE_POINTS_MM[:, :2]
        per_mm = (flat.std(0) / five_mm.std(0)).max()  # a turned head is foreshortened along one axis
        return cls._framing(rotation, (canonical.POINTS_MM[:, :2] - five_mm.mean(0)) * per_mm + flat.mean(0))

    def reframed(self, points_px: np.ndarray) -> Self:
        """The view that best frames a mesh found in this one."""
        return self._framing(self.camera_to_view, (points_px - MIDDLE_PX) / self.focal_px)

    @classmethod
    def _framing(cls, camera_to_view: np.ndarray, flat: np.ndarray) -> Self:
        across_x, across_y = (flat[landmarks.EYE_CORNERS[3]] - flat[landmarks.EYE_CORNERS[0]]).tolist()
        left, top, right, bottom = bounds(flat)
        centre, across = np.array([[left + right, top + bottom, 2], [across_x, across_y, 0]]) @ camera_to_view
        return cls(facing_rotation(centre, across), VIEW_PX / (_MARGIN * max(right - left, bottom - top)))

    def upside_down(self) -> Self:
        return replace(self, camera_to_view=self.camera_to_view * [[-1], [-1], [1]])

    def apart(self, other: FaceView) -> float:
        """How far the picture's edge moves between two views, at most, as a share of its width."""
        turn = self.camera_to_view @ other.camera_to_view.T
        shift = math.hypot(turn[0, 2], turn[1, 2]) * self.focal_px / VIEW_PX
        return max(shift, abs(turn[1, 0]) / 2, abs(self.focal_px / other.focal_px - 1) / 2)

    def warp(self, camera: Camera) -> Warp:
        return Warp(camera, self.camera_to_view, self.focal_px, (MIDDLE_PX, MIDDLE_PX), (VIEW_PX, VIEW_PX))


def picture_of(frame: Frame, warp: Warp) -> np.ndarray:
    picture = warp.picture(*frame.pixels.around(warp))
    face = slice(len(picture) // 2 - VIEW_PX // 4, len(picture) // 2 + VIEW_PX // 4)
    return brightened(picture, picture[face, face])


def bounds(points: np.ndarray) -> list[float]:
    """Left, top, right and bottom of (N, 2) points."""
    by_axis = points.T.copy()  # reducing along rows is many times faster
    return [*by_axis.min(1).tolist(), *by_axis.max(1).tolist()]
