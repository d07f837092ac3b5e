"""The three ways in which eyes and head decide where the pointer is."""

import math
from abc import ABC, abstractmethod

import numpy as np

from gazeline.pointer.fixation import Fixation
from gazeline.pointer.head import HeadTurn
from gazeline.pointer.monitor import Monitor

_FINE_DEG, _BRISK_DEG, _HEAD_ALONE_DEG = 160.0, 96.0, 40.0
"""The turn that would take the pointer across the screen: a slow one, a brisk one, and a brisk one in `head`."""

_LANDED_S = 0.15
_STILL_DEG = 0.7
_JUMP_DEG, _LEASH_DEG = 4.5, 10.0
_HEAD_FOLLOWS_S = 0.2
_CATCH_UP_DEG = 10.0
_PUSHING_DEG = (3.0, 10.0)
_PUSH_DEG_S = 3.0
_CENTRING_S = 1.5


class Steering(ABC):
    def __init__(self, monitor: Monitor, speed: float, point_px: np.ndarray) -> None:
        self._monitor = monitor
        self.fine_px_per_deg = speed * monitor.size_px[0] / _FINE_DEG
        self.point_px = monitor.clamped(point_px)

    @abstractmethod
    def steer(self, time_s: float, fixation: Fixation, head: HeadTurn) -> bool:
        """Update `point_px`. True while the user is attending to the screen and the pointer is theirs to place."""

    def _turned_px(self, head: HeadTurn, brisk_deg: float) -> np.ndarray:
        return self.point_px + head.step_deg * (self.fine_px_per_deg * (1 + (_FINE_DEG / brisk_deg - 1) * head.pace))


class GazeSteering(Steering):
    """The pointer rests where the eyes do."""

    def steer(self, time_s: float, fixation: Fixation, head: HeadTurn) -> bool:
        if not self._monitor.looked_at(fixation.point_px):
            return False
        point_px = self._monitor.clamped(fixation.point_px)
        if math.dist(point_px, self.point_px) > _STILL_DEG * self._monitor.px_per_deg:
            self.point_px = point_px
        return True


class GazeAndHeadSteering(Steering):
    """A look somewhere new fetches the pointer, and then only the head moves it.

    A short step of the eyes fetches nothing: it may be a glance at the pointer, which would then run away.
    """

    _fetched_px = np.full(2, math.inf)
    _free_s = -math.inf

    def steer(self, time_s: float, fixation: Fixation, head: HeadTurn) -> bool:
        monitor, gaze_px = self._monitor, fixation.point_px
        if not monitor.looked_at(gaze_px):
            return False
        apart_deg = math.dist(gaze_px, self.point_px) / monitor.px_per_deg
        if math.dist(gaze_px, self._fetched_px) > _JUMP_DEG * monitor.px_per_deg or apart_deg > _LEASH_DEG:
            if fixation.duration_s < _LANDED_S:
                return False
            self._fetched_px = gaze_px
            if apart_deg > _JUMP_DEG:
                # The head arrives after the eyes, and that part of its turn is not meant for the pointer.
                self.point_px, self._free_s = monitor.clamped(gaze_px), time_s + _HEAD_FOLLOWS_S
        if time_s < self._free_s:
            return False
        self.point_px = monitor.clamped(self._turned_px(head, _BRISK_DEG))
        return True


class HeadSteering(Steering):
    """Each pose of the head has its place on the screen. Slow turns move the pointer less, and fast ones catch up.

    So the pointer can be placed finely, and yet the comfortable pose stays in the middle, even after a look away.
    """

    _neutral_deg: np.ndarray | None = None
    _free_s = -math.inf

    def centre(self, time_s: float) -> None:
        """Hold the pointer in the middle for a moment, while the user takes up the pose that is to belong there."""
        self.point_px, self._free_s = self._monitor.centre_px, time_s + _CENTRING_S

    def steer(self, time_s: float, fixation: Fixation, head: HeadTurn) -> bool:
        if self._neutral_deg is None or time_s < self._free_s:
            self._neutral_deg = head.angles_deg
            return False
        monitor, coarse = self._monitor, self.fine_px_per_deg * _FINE_DEG / _HEAD_ALONE_DEG
        due_px = monitor.centre_px + (head.angles_deg - self._neutral_deg) * coarse
        point_px = self._turned_px(head, _HEAD_ALONE_DEG)
        caught_up = min(head.pace**2 * math.hypot(*head.step_deg) / _CATCH_UP_DEG, 1)
        self.point_px = monitor.clamped(point_px + (due_px - point_px) * caught_up)
        beyond_deg = (due_px - monitor.clamped(due_px)) / coarse
        # A little past an edge is a push, which shifts the middle. Far past it, the user is facing something else.
        if _PUSHING_DEG[0] < (push_deg := math.hypot(*beyond_deg)) < _PUSHING_DEG[1]:
            self._neutral_deg = self._neutral_deg + beyond_deg / push_deg * _PUSH_DEG_S * head.elapsed_s
        return push_deg <= _PUSHING_DEG[0]


STEERINGS: dict[str, type[Steering]] = {"gaze": GazeSteering, "head": HeadSteering, "both": GazeAndHeadSteering}
