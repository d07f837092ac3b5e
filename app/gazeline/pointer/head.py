"""The head's turn, steady at rest and prompt on the move."""

import math
from dataclasses import dataclass

import numpy as np

from gazeline.pointer.jitter import Jitter

_USUAL_JITTER_DEG = 0.25
_LAG_S_PER_DEG, _LEAST_LAG_S, _MOST_LAG_S = 0.28, 0.06, 0.3
"""At rest. A noisier camera is smoothed more."""
_QUICK_LAG_S = 0.06
_MOVING_JITTERS = 2.5
_PACE_S, _SLOW_DEG_S, _BRISK_DEG_S = 0.08, 3.0, 13.0


@dataclass(frozen=True, eq=False)
class HeadTurn:
    angles_deg: np.ndarray
    step_deg: np.ndarray
    """Since the frame before."""
    elapsed_s: float
    jitter_deg: float
    pace: float
    """From 0 for the slow turn that places the pointer, to 1 for the brisk one that carries it."""


class HeadFilter:
    def __init__(self) -> None:
        self._jitter = Jitter(_USUAL_JITTER_DEG)
        self._time_s: float | None = None
        self._quick_deg = self._angles_deg = self._recent_deg = np.zeros(2)

    def restart(self) -> None:
        """What the head did since the last frame is not to count."""
        self._time_s = None

    def add(self, time_s: float, raw_deg: np.ndarray) -> HeadTurn:
        jitter_deg = max(self._jitter.measure(raw_deg), 0.05)
        if self._time_s is None:
            self._time_s, self._quick_deg, self._angles_deg = time_s, raw_deg, raw_deg
        elapsed_s, self._time_s = time_s - self._time_s, time_s
        self._quick_deg = self._quick_deg + (raw_deg - self._quick_deg) * elapsed_s / (elapsed_s + _QUICK_LAG_S)
        moving = math.dist(self._quick_deg, self._angles_deg) / (_MOVING_JITTERS * jitter_deg)
        lag_s = min(max(jitter_deg * _LAG_S_PER_DEG, _LEAST_LAG_S), _MOST_LAG_S) / (1 + moving**2)
        step_deg = (raw_deg - self._angles_deg) * elapsed_s / (elapsed_s + lag_s)
        self._angles_deg = self._angles_deg + step_deg
        self._recent_deg = (self._recent_deg + step_deg) * _PACE_S / (_PACE_S + elapsed_s)
        pace = (math.hypot(*self._recent_deg) / _PACE_S - _SLOW_DEG_S) / (_BRISK_DEG_S - _SLOW_DEG_S)
        return HeadTurn(self._angles_deg, step_deg, elapsed_s, jitter_deg, min(max(pace, 0), 1))
