"""Telling a wish to click from reading, thinking and watching. Each kind gives its countdown, from 0 to 1."""

import math
from collections import deque

import numpy as np

from gazeline.pointer.fixation import Fixation
from gazeline.pointer.head import HeadTurn
from gazeline.pointer.steering import HeadSteering, Steering

_NUDGE_DEG, _NUDGE_WITHIN_S, _NUDGE_LASTS_S = 2.1, 1.0, 3.0
_STILL_DEG, _STILL_JITTERS, _STILL_SHARE = 0.4, 2.0, 0.6
_PLACING_S, _STARING_S, _HEAD_ALONE_S, _ONE_TURN_S, _AFTER_READING_S, _IN_TEXT_S = 0.3, 0.7, 1.2, 1.8, 2.4, 5.2
"""How much longer than the countdown the eyes must rest."""
_TURN_WITH_LOOK_S = 0.5
_ELSEWHERE_DEG, _ELSEWHERE_S = 2.5, 0.3


def countdown(left_s: float, dwell_s: float) -> float:
    return min(max(1 - left_s / dwell_s, 0.0), 1.0)


def _readers_caution_s(fixation: Fixation) -> float:
    """A reader who stops to think stays on the line. One who wants to click mostly leaves it."""
    return _IN_TEXT_S if fixation.along_line else _AFTER_READING_S


class HeadDwell:
    """The head has just nudged the pointer and now holds it still, and the eyes rest too.

    A last small correction does not start the countdown again: it sets it back only so far that one more would fit.
    """

    def __init__(self, steering: Steering, dwell_s: float) -> None:
        self._steering, self._dwell_s = steering, dwell_s
        self._path: deque[tuple[float, float, float]] = deque()
        self._nudged_s = -math.inf

    def disarm(self, *spent_px: np.ndarray) -> None:
        self._path.clear()
        self._nudged_s = -math.inf

    def progress(self, time_s: float, fixation: Fixation, head: HeadTurn) -> float:
        dwell_s = self._dwell_s
        x_px, y_px = self._steering.point_px.tolist()
        self._path.append((time_s, x_px, y_px))
        while self._path[0][0] < time_s - max(dwell_s, _NUDGE_WITHIN_S) - 0.2:
            self._path.popleft()
        if (placed_s := self._within_s(_NUDGE_DEG)) < _NUDGE_WITHIN_S:
            self._nudged_s = time_s - placed_s
        placed_s = time_s - self._nudged_s
        # A head that moved while the eyes were still on their way along a line has placed nothing.
        eyes_lead_s = _STARING_S if fixation.after_reading else -_NUDGE_WITHIN_S
        if placed_s > min(dwell_s + _NUDGE_LASTS_S, fixation.duration_s - eyes_lead_s):
            return 0.0
        still_s = self._within_s(max(_STILL_DEG, _STILL_JITTERS * head.jitter_deg))
        steady_s = dwell_s + self._caution_s(fixation, placed_s)
        left_s = max(dwell_s - placed_s, _STILL_SHARE * dwell_s - still_s, steady_s - fixation.duration_s)
        return countdown(left_s, dwell_s)

    def _caution_s(self, fixation: Fixation, placed_s: float) -> float:
        if fixation.after_reading:
            return _readers_caution_s(fixation)
        if not isinstance(self._steering, HeadSteering):
            return _PLACING_S
        # With the head alone, the turn that goes with any look moves the pointer just as a nudge does.
        return _HEAD_ALONE_S if fixation.duration_s - placed_s > _TURN_WITH_LOOK_S else _ONE_TURN_S

    def _within_s(self, turn_deg: float) -> float:
        """How long ago the pointer was last further from here than such a slow turn takes it."""
        now_s, x_px, y_px = self._path[-1]
        radius_px = turn_deg * self._steering.fine_px_per_deg
        further_s = (at_s for at_s, x, y in reversed(self._path) if math.hypot(x - x_px, y - y_px) > radius_px)
        return now_s - next(further_s, -math.inf)


class GazeDwell:
    """The eyes rest, and have been somewhere else since the last click: a stare clicks once at most."""

    def __init__(self, px_per_deg: float, dwell_s: float) -> None:
        self._px_per_deg, self._dwell_s = px_per_deg, dwell_s
        self._spent_px: tuple[np.ndarray, ...] = ()

    def disarm(self, *spent_px: np.ndarray) -> None:
        self._spent_px = spent_px or self._spent_px

    def progress(self, time_s: float, fixation: Fixation, head: HeadTurn) -> float:
        if self._spent_px:
            nearest_px = min(math.dist(fixation.point_px, spent_px) for spent_px in self._spent_px)
            if nearest_px < _ELSEWHERE_DEG * self._px_per_deg or fixation.duration_s < _ELSEWHERE_S:
                return 0.0
            self._spent_px = ()
        return countdown(self._dwell_s + self._caution_s(fixation) - fixation.duration_s, self._dwell_s)

    @staticmethod
    def _caution_s(fixation: Fixation) -> float:
        if fixation.after_reading:
            return _readers_caution_s(fixation)
        # No nudge confirms a look, so the first step along a line is reason enough to wait.
        return _AFTER_READING_S if fixation.along_line else _STARING_S
