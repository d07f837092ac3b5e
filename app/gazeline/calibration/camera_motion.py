"""Noticing that the camera has been knocked, from the room behind the user. A bare wall tells nothing."""

import math

import cv2
import numpy as np

from gazeline.sources.frame import Frame

TURNED_DEG = 1.5

_EVERY_S = 0.5
_WIDTH_PX = 160
_BODY_MM = 200.0
_FEWEST_CORNERS, _AGREEING = 8, 0.5
_MOST_MISS_PX, _SAME_SHIFT = 0.5, 0.3


class CameraMotion:
    def __init__(self) -> None:
        self._looked_s = -math.inf
        self._room: np.ndarray = np.empty(0)
        self._corners_px: np.ndarray = np.empty((0, 2), np.float32)

    def has_turned(self, frame: Frame, time_s: float, user_mm: np.ndarray) -> bool:
        """Whether the room on both sides of the user has moved as one, since the start or the last True."""
        if time_s - self._looked_s < _EVERY_S:
            return False
        self._looked_s = time_s
        scale = _WIDTH_PX / frame.size_px[0]
        room = frame.pixels.grey_thumbnail((_WIDTH_PX, max(round(frame.size_px[1] * scale), 1)))
        focal_px = frame.camera.matrix[0, 0] * scale
        comparable = room.shape == self._room.shape and len(self._corners_px) >= _FEWEST_CORNERS
        turned = comparable and self._shift_px(room) > math.radians(TURNED_DEG) * focal_px
        if turned or not comparable:
            user_px = frame.camera.project(user_mm[None])[0, 0] * scale
            beside = np.abs(np.arange(_WIDTH_PX) - user_px) > _BODY_MM * focal_px / user_mm[2]
            corners = cv2.goodFeaturesToTrack(room, 60, 0.03, 5, mask=np.tile(beside.astype(np.uint8), (len(room), 1)))
            self._room, self._corners_px = room, np.empty((0, 2), np.float32) if corners is None else corners[:, 0]
        return turned

    def _shift_px(self, room: np.ndarray) -> float:
        """How far most corners have moved together. 0 unless they span the picture, as no passer-by's do."""
        room = cv2.convertScaleAbs(room, alpha=float(self._room.mean() / max(room.mean(), 1)))
        moved_px, found, _ = cv2.calcOpticalFlowPyrLK(self._room, room, self._corners_px, self._corners_px.copy())
        back_px = cv2.calcOpticalFlowPyrLK(room, self._room, moved_px, moved_px.copy())[0]
        shifts_px = moved_px - self._corners_px
        shift_px = np.median(shifts_px, 0)
        length_px = math.hypot(*shift_px)
        agree = found[:, 0].astype(bool) & (np.hypot(*(back_px - self._corners_px).T) < _MOST_MISS_PX)
        agree &= np.hypot(*(shifts_px - shift_px).T) < _SAME_SHIFT * length_px
        if agree.sum() < max(_FEWEST_CORNERS, _AGREEING * len(agree)):
            return 0.0
        return length_px if np.ptp(self._corners_px[agree, 0]) > _WIDTH_PX / 2 else 0.0
