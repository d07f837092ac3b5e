"""Carrying a mesh a few frames on by optical flow, at a quarter of the network's cost."""

from dataclasses import replace

import cv2
import numpy as np

from gazeline.face import landmarks
from gazeline.face.fit import MeshFit, posed
from gazeline.face.view import MIDDLE_PX, picture_of
from gazeline.sources.frame import Frame

_WATCHED = landmarks.STEADY + landmarks.UPPER_LIDS
"""The lids must move with the rest, or a blink has begun."""
_RIGID = slice(2 * len(landmarks.STEADY))

MOST_FRAMES = 3

_WINDOW_PX = (16, 16)
_STOP = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 8, 0.02)
_MOST_SHIFT_PX, _MOST_MISS_PX, _MOST_GREY_LEVELS = 5.0, 0.6, 8.0

# The ways that a small rigid motion moves a row (x, y, z, 1): two shifts, a zoom and three turns.
_MOTIONS = np.zeros((6, 4, 3))
_MOTIONS[0, 3, 0] = _MOTIONS[1, 3, 1] = 1
_MOTIONS[2, :3] = np.eye(3)
_MOTIONS[3:, :3] = np.cross(np.eye(3)[:, None], np.eye(3))


def carried(fit: MeshFit, frame: Frame) -> MeshFit | None:
    """The fit in this frame, if since the network saw it the face has moved only a little, and all of a piece."""
    seen, frames = fit.carried_from or (fit.sighting, 0)
    if frames >= MOST_FRAMES or not fit.clear:
        return None
    warp = seen.view.warp(frame.camera)
    picture = picture_of(frame.image, warp)
    before, now = (cv2.cvtColor(each, cv2.COLOR_BGR2GRAY) for each in (seen.picture, picture))
    watched_px = np.ascontiguousarray(seen.points_px[_WATCHED, :2])
    moved_px, found, grey_levels = cv2.calcOpticalFlowPyrLK(
        before, now, watched_px, watched_px.copy(), winSize=_WINDOW_PX, maxLevel=0, criteria=_STOP
    )
    shifts_px = (moved_px - watched_px).ravel()
    if not (found.all() and grey_levels.max() < _MOST_GREY_LEVELS and np.abs(shifts_px).max() < _MOST_SHIFT_PX):
        return None
    rows = np.column_stack([seen.points_px - [MIDDLE_PX, MIDDLE_PX, 0], np.ones(len(seen.points_px))])
    effects = (rows[_WATCHED] @ _MOTIONS)[..., :2].reshape(len(_MOTIONS), -1)
    amounts = np.linalg.solve(effects[:, _RIGID] @ effects[:, _RIGID].T, effects[:, _RIGID] @ shifts_px[_RIGID])
    if np.abs(amounts @ effects - shifts_px).max() > _MOST_MISS_PX:
        return None
    points_px = (seen.points_px + rows @ (_MOTIONS.T @ amounts).T).astype(np.float32)
    moved = posed(replace(seen, picture=picture, points_px=points_px), frame, warp)
    return replace(moved, carried_from=(seen, frames + 1))
