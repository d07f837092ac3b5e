"""Where the eyes rest at this moment, since when, and whether they have been reading.

A webcam's jitter is as large as a reader's step from word to word, so no single frame shows that step. The
frames of the present fixation are therefore tested for a change of mean, at every frame where one could have been.
"""

import math
import statistics
from dataclasses import dataclass

import numpy as np

from gazeline.pointer.jitter import Jitter

_MOST_FRAMES = 150
_LEAST_FRAMES = 3
_LEAST_STEP_DEG = 1.5
_STANDARD_ERRORS = 4.4
"""Noise alone passes this once in some thousand tests."""
_OUTLIER_JITTERS = 4.0
_BRIEFEST_S, _UNTESTED_S = 0.2, 0.25
_SUSPECTED_S = 8.0
"""From the last step along the line, since a look back or the return to the next line undoes the evidence."""
_LONGEST_READING_STEP_DEG, _OFF_LINE_DEG = 7.0, 3.0
_READING_DEG, _SURELY_READING_DEG, _MOST_READ_DEG, _READING_FADES_S = 3.5, 5.2, 8.0, 6.0


@dataclass(frozen=True, eq=False)
class Fixation:
    point_px: np.ndarray
    duration_s: float
    after_reading: bool
    along_line: bool
    """The eyes came here as a reader's do: by a short step sideways, or by the sweep back to the next line."""


class FixationFinder:
    """Points are complex numbers in here, x + iy, which makes each test a few operations on one short array."""

    def __init__(self, px_per_deg: float) -> None:
        self._px_per_deg = px_per_deg
        self._jitter = Jitter(1.5 * px_per_deg)
        self._since_s = self._time_s = 0.0
        self.restart()
        self.forget_reading()

    def restart(self) -> None:
        self._times_s: list[float] = []
        self._points_px = np.zeros(0, complex)

    def forget_reading(self) -> None:
        self._read_deg, self._suspected_s, self._along_line = 0.0, -math.inf, False

    def suspect_reading(self) -> None:
        self._suspected_s = self._time_s

    def add(self, time_s: float, point_px: np.ndarray) -> Fixation:
        if not self._times_s:
            self._since_s = time_s
        self._read_deg *= math.exp(-abs(time_s - self._time_s) / _READING_FADES_S)
        self._time_s, jitter_px = time_s, self._jitter.measure(point_px)
        times_s = [*self._times_s[-_MOST_FRAMES:], time_s]
        points_px = np.concatenate([self._points_px[-_MOST_FRAMES:], [complex(*point_px)]])
        if change := self._change(points_px, jitter_px):
            first, step_px = change
            if times_s[first] - self._since_s > _BRIEFEST_S:
                self._note_step(step_px / self._px_per_deg)
            self._since_s, times_s, points_px = times_s[first], times_s[first:], points_px[first:]
        self._times_s, self._points_px = times_s, points_px
        mean_px = points_px.sum() / len(points_px)
        if abs(points_px - mean_px).max() > _OUTLIER_JITTERS * jitter_px:
            mean_px = _median(points_px)
        if abs(self._read_deg) > _SURELY_READING_DEG:
            self.suspect_reading()
        # Eyes often move during a blink, so it counts as rest only once enough frames have followed to tell.
        rested_s = min(time_s, times_s[-_LEAST_FRAMES - 1 :][0] + _UNTESTED_S) - self._since_s
        return Fixation(np.array([mean_px.real, mean_px.imag]), rested_s, self._reading, self._along_line)

    @property
    def _reading(self) -> bool:
        return abs(self._read_deg) > _READING_DEG or self._suspected

    @property
    def _suspected(self) -> bool:
        return 0 <= self._time_s - self._suspected_s < _SUSPECTED_S

    def _change(self, points_px: np.ndarray, jitter_px: float) -> tuple[int, complex] | None:
        """The first frame after the eyes moved, and their step."""
        count = len(points_px)
        if count <= _LEAST_FRAMES:
            return None
        before, sums = np.arange(1, count - _LEAST_FRAMES + 1), points_px.cumsum()
        weights = before * (count - before) / count
        steps_px = abs(before * (sums[-1] / count) - sums[: len(before)]) / weights
        # In a long rest the oldest frames have been tested with more around them than is left now.
        tested = count // 2 if count > _MOST_FRAMES else 0
        best = tested + int((steps_px**2 * weights)[tested:].argmax())
        least_px = max(_STANDARD_ERRORS * jitter_px / math.sqrt(weights[best]), _LEAST_STEP_DEG * self._px_per_deg)
        if steps_px[best] < least_px:
            return None
        # Medians have the last word: a frame of a half-shut eye lands far away, and drags a mean with it.
        step_px = _median(points_px[best + 1 :]) - _median(points_px[: best + 1])
        return (best + 1, step_px) if abs(step_px) > 0.8 * least_px else None

    def _note_step(self, step_deg: complex) -> None:
        """Reading is short steps along a line, which add up. A glance at the pointer and back adds up to nothing."""
        short = abs(step_deg.real) < _LONGEST_READING_STEP_DEG
        sweep = self._reading and step_deg.real * self._read_deg < 0
        self._along_line = abs(step_deg.imag) < _OFF_LINE_DEG and (short or sweep)
        if self._along_line and self._suspected:
            self.suspect_reading()
        if short and abs(step_deg.imag) < abs(step_deg.real):
            self._read_deg = min(max(self._read_deg + step_deg.real, -_MOST_READ_DEG), _MOST_READ_DEG)


def _median(points: np.ndarray) -> complex:
    return complex(statistics.median(points.real.tolist()), statistics.median(points.imag.tolist()))
