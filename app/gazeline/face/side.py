"""Faces in profile. The mesh gives up at a turn of about 55°, but MTCNN's last network still sees them.

Its five points tell the turn to about 15°: enough to say whom someone faces, and nothing about their eyes.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from gazeline.face import canonical
from gazeline.face.detector import FaceDetector
from gazeline.face.fit import RELIEF, MeshFit, Sighting, posed
from gazeline.face.view import MIDDLE_PX, VIEW_PX, FaceView, picture_of
from gazeline.geometry.angles import head_angles_rad, head_rotation
from gazeline.geometry.camera import Camera
from gazeline.geometry.normalisation import facing_rotation
from gazeline.sources.frame import Frame

TURNED_DEG = 38.0
"""From this turn on, a face may be in profile."""

_TURN_GAIN = 1.4
"""The network draws its points too near the front. On rendered heads, this much more turn is the true one."""
_BOX_HEIGHT_MM = 190.0
_IN_PROFILE_DEG, _TURNS_DEG = 57.0, (70.0, 88.0)
_NEW_SCORE, _FOLLOWED_SCORE, _SURE_PRESENCE = 0.8, 0.5, 0.9
_FOLLOWED_ZOOM = 0.3
"""The network's box jitters, so a face that is followed changes size by only this share of it."""
_MESH_LIMIT_DEG = 48.0
_FACE_PX = VIEW_PX * 3 // 4
_FACE = slice(VIEW_PX // 8, VIEW_PX // 8 + _FACE_PX)
_LEVEL = np.array([1.0, 0, 0])
_MOST_RUNS, _SETTLED_APART = 3, 0.06


class SideViews:
    def __init__(self, detector: FaceDetector) -> None:
        self._detector = detector

    def corrected(
        self, frame: Frame, fits: list[MeshFit], views: Sequence[FaceView], followed: bool = False
    ) -> list[MeshFit]:
        """The mesh's fits, with those faces of the `views` that are in profile added, or put in their place."""
        for view in views:
            if not (found := self._fit(frame, view, followed)):
                continue
            side, turn_deg = found
            others = [fit for fit in fits if not fit.overlaps(side)]
            rivals = [fit for fit in fits if fit not in others]
            if not any(_is_better(fit, turn_deg) for fit in rivals) and abs(turn_deg) > TURNED_DEG:
                fits = [*others, side]
        return fits

    def _fit(self, frame: Frame, view: FaceView, followed: bool) -> tuple[MeshFit, float] | None:
        """The face in this view as if it were in profile, and the turn that its five points tell."""
        for runs_left in reversed(range(_MOST_RUNS)):
            warp = view.warp(frame.camera)
            picture = picture_of(frame, warp)
            score, points, box = self._detector.examine(picture[_FACE, _FACE])
            points_px, box_px = ((each.reshape(-1, 2) - 0.5) * _FACE_PX for each in (points, box))
            height_px = _FACE_PX * max(box[3] - box[1], 0.5) ** (_FOLLOWED_ZOOM if followed else 1)
            centre = np.append(box_px.mean(0), view.focal_px) @ view.camera_to_view
            framed = FaceView(facing_rotation(centre, _LEVEL), view.focal_px * _FACE_PX / height_px)
            if not runs_left or view.apart(framed) < _SETTLED_APART:
                break
            view = framed
        if score < (_FOLLOWED_SCORE if followed else _NEW_SCORE):
            return None
        yaw_rad, pitch_rad, roll_rad = _angles_rad(points_px / view.focal_px)
        turn_deg = math.degrees(yaw_rad) * _TURN_GAIN
        turn_rad = math.radians(math.copysign(np.clip(abs(turn_deg), *_TURNS_DEG), turn_deg))
        to_view_px = head_rotation(turn_rad, pitch_rad, roll_rad).T * height_px / _BOX_HEIGHT_MM
        mesh_px = canonical.POINTS_MM @ to_view_px
        mesh_px[:, :2] += MIDDLE_PX + (points_px - canonical.FIVE_POINTS_MM @ to_view_px[:, :2]).mean(0)
        mesh_px[:, 2] = (mesh_px[:, 2] - mesh_px[:, 2].mean()) / RELIEF
        fit = posed(Sighting(view, picture, 0.0, mesh_px.astype(np.float32)), frame, warp)
        return (replace(fit, profile_view=framed), turn_deg) if fit.in_frame else None


def turned_views(camera: Camera, faces_px: np.ndarray) -> list[FaceView]:
    """Views of those of the detector's faces that may be in profile."""
    return [FaceView.around(camera, five_px) for five_px in faces_px if _is_turned(camera.rays(five_px))]


def _is_turned(five_rays: np.ndarray) -> bool:
    rays = five_rays @ facing_rotation(five_rays.mean(0), _LEVEL).T
    return abs(math.degrees(_angles_rad(rays[:, :2] / rays[:, 2:])[0])) * _TURN_GAIN > TURNED_DEG


def _angles_rad(five_flat: np.ndarray) -> np.ndarray:
    """The head's yaw, pitch and roll, from its five points at z = 1 before a camera that faces it."""
    points = np.ascontiguousarray(five_flat, float)
    try:
        turn = cv2.solvePnP(canonical.FIVE_POINTS_MM, points, np.eye(3), None, flags=cv2.SOLVEPNP_SQPNP)[1]
        return head_angles_rad(cv2.Rodrigues(turn)[0])
    except cv2.error:  # The points lie on top of each other.
        return np.zeros(3)


def _is_better(mesh: MeshFit, turn_deg: float) -> bool:
    """Whether the mesh's fit of a face is to be believed, given the turn that the five points tell."""
    if mesh.side_on:
        return True
    if mesh.sighting.presence < _SURE_PRESENCE:
        return False
    same_way_deg = mesh.turn_deg * math.copysign(1, turn_deg)
    if same_way_deg < -TURNED_DEG / 2 and mesh.clear:  # An ear can pass for a face that looks the other way.
        return True
    if abs(turn_deg) < _IN_PROFILE_DEG:
        return same_way_deg > abs(turn_deg) / 3
    return TURNED_DEG - 4 < same_way_deg < _MESH_LIMIT_DEG and mesh.clear
