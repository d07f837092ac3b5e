"""The system's pointer on one monitor, shared with whoever has a hand on the real mouse."""

import math
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from gazeline.pointer.hold import Hold
from gazeline.pointer.monitor import Monitor, whole_px
from gazeline.pointer.mouse import Mouse

_SLACK_PX = 1.5
_LONGEST_HOLD_S = 60.0


@dataclass(frozen=True)
class RealUse:
    touched: bool
    clicked: bool


class SharedMouse:
    def __init__(self, system: Mouse, monitor: Monitor, hold: Callable[[Mouse], Hold] = Hold) -> None:
        self.system, self.monitor, self._make_hold = system, monitor, hold
        self._hold: Hold | None = None
        self._held_s = 0.0
        self._desktop_px = system.position_px() or monitor.corner_px
        # macOS reports a move a little late, so the place before is ours too, until a newer one has been seen.
        self._ours_px = deque([self._desktop_px], 8)

    @property
    def point_px(self) -> np.ndarray:
        return np.subtract(self._desktop_px, self.monitor.corner_px, dtype=float)

    @property
    def holding(self) -> bool:
        return self._hold is not None

    def poll(self, time_s: float) -> RealUse:
        """What the real mouse has done since the last frame."""
        if self._hold and not (self._hold.keep() and 0 <= time_s - self._held_s < _LONGEST_HOLD_S):
            self.release()
        seen_px, presses = self.system.position_px(), self.system.real_presses()
        if seen_px is None:
            return RealUse(True, False)
        ours = [index for index, our_px in enumerate(self._ours_px) if math.dist(our_px, seen_px) < _SLACK_PX]
        if not ours:
            self._desktop_px = seen_px
            self._ours_px.append(seen_px)
        for _ in range(ours[-1] if ours else len(self._ours_px) - 1):
            self._ours_px.popleft()
        return RealUse(not ours or bool(presses), any(presses))

    def move(self, point_px: np.ndarray) -> None:
        if (desktop_px := whole_px(point_px + self.monitor.corner_px)) != self._desktop_px:
            self._desktop_px = desktop_px
            self._ours_px.append(desktop_px)
            self.system.move(desktop_px)

    def hold(self, time_s: float) -> None:
        self._hold, self._held_s = self._make_hold(self.system), time_s

    def release(self) -> None:
        hold, self._hold = self._hold, None
        if hold:
            hold.release()
