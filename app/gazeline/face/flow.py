"""Carrying a mesh a few frames on by optical flow, at a fifth of the network's cost."""

from dataclasses import replace
from functools import lru_cache

import cv2
import numpy as np

from gazeline.face import landmarks
from gazeline.face.fit import MeshFit, Sighting, posed
from gazeline.face.view import MIDDLE_PX, VIEW_PX, picture_of
from gazeline.geometry.camera import Camera
from gazeline.sources.frame import Frame

_WATCHED = landmarks.STEADY + landmarks.UPPER_LIDS
"""The lids must move with the rest, or a blink has begun."""
_RIGID = slice(2 * len(landmarks.STEADY))

MOST_FRAMES = 15

_BORDER_PX = 34
"""Of the view. No watched point's window reaches it, so it need not be drawn."""
_WINDOW_PX = (16, 16)
_STOP = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 8, 0.02)
_MOST_SHIFT_PX, _MOST_MISS_PX, _MOST_GREY_LEVELS = 8.0, 1.2, 12.0

# The ways that a small rigid motion moves a row (x, y, z, 1): two shifts, a zoom and three turns.
_MOTIONS = np.zeros((6, 4, 3))
_MOTIONS[0, 3, 0] = _MOTIONS[1, 3, 1] = 1
_MOTIONS[2, :3] = np.eye(3)
_MOTIONS[3:, :3] = np.cross(np.eye(3)[:, None], np.eye(3))


def carried(fit: MeshFit, frame: Frame) -> MeshFit | None:
    """The fit in this frame, if since the network saw it the face has moved only a little, and all of a piece."""
    if fit.carried_frames >= MOST_FRAMES or not fit.clear:
        return None
    keyframe = _keyframe(fit.sighting, frame.camera)
    if (points_px := keyframe.moved_points_px(frame)) is None:
        return None
    return posed(fit.sighting, frame, keyframe.warp, points_px, fit.carried_frames + 1)


class _Keyframe:
    """What the frames that are carried from one sighting have in common."""

    def __init__(self, seen: Sighting, camera: Camera) -> None:
        self.warp = seen.view.warp(camera)
        centre_px, side_px = MIDDLE_PX - _BORDER_PX, VIEW_PX - 2 * _BORDER_PX
        self._inner = replace(self.warp, centre_px=(centre_px, centre_px), size_px=(side_px, side_px))
        self._grey = cv2.cvtColor(seen.picture[_BORDER_PX:-_BORDER_PX, _BORDER_PX:-_BORDER_PX], cv2.COLOR_BGR2GRAY)
        self._points_px, self._watched_px = seen.points_px, seen.points_px.take(_WATCHED, 0)[:, :2] - _BORDER_PX
        self._rows = np.ones((len(seen.points_px), 4))
        self._rows[:, :3] = seen.points_px
        self._rows[:, :2] -= MIDDLE_PX
        self._effects = (self._rows.take(_WATCHED, 0) @ _MOTIONS)[..., :2].reshape(len(_MOTIONS), -1)
        rigid = self._effects[:, _RIGID]
        self._shifts_to_amounts = cv2.solve(rigid @ rigid.T, rigid)[1]

    def moved_points_px(self, frame: Frame) -> np.ndarray | None:
        now = cv2.cvtColor(picture_of(frame, self._inner), cv2.COLOR_BGR2GRAY)
        moved_px, found, grey_levels = cv2.calcOpticalFlowPyrLK(
            self._grey, now, self._watched_px, self._watched_px.copy(), winSize=_WINDOW_PX, maxLevel=0, criteria=_STOP
        )
        shifts_px = (moved_px - self._watched_px).ravel()
        if not (all(found.flat) and _most(grey_levels) < _MOST_GREY_LEVELS and _most(shifts_px) < _MOST_SHIFT_PX):
            return None
        amounts = self._shifts_to_amounts @ shifts_px[_RIGID]
        if _most(amounts @ self._effects - shifts_px) > _MOST_MISS_PX:
            return None
        return self._points_px + self._rows @ (_MOTIONS.T @ amounts).T


_keyframe = lru_cache(maxsize=4)(_Keyframe)


def _most(values: np.ndarray) -> float:
    return cv2.norm(values, cv2.NORM_INF)
