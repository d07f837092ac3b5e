"""The fixation in progress, known without waiting for what comes next. `analyse` finds better ones afterwards."""

from collections import deque
from dataclasses import dataclass, replace
from statistics import median

MIN_DURATION_S = 0.09
"""Four samples of a camera at 30 frames a second."""
MAX_GAP_S = 0.5
"""A blink does not end a fixation."""
_RADIUS_STEPS = 2.0
"""In median steps between samples, which are noise, since eyes rest most of the time: 3.3 standard deviations."""
_RADIUS_WIDTHS = (0.02, 0.15)


@dataclass(frozen=True)
class Rest:
    """Samples at one place. Points are complex numbers here, in screen widths, so that a distance is `abs`."""

    centre: complex
    start_s: float
    end_s: float
    samples: int = 1

    def with_sample(self, time_s: float, point: complex) -> Rest:
        samples = self.samples + 1
        return replace(self, centre=self.centre + (point - self.centre) / samples, end_s=time_s, samples=samples)

    @property
    def is_fixation(self) -> bool:
        return self.end_s - self.start_s >= MIN_DURATION_S


class FixationFollower:
    def __init__(self) -> None:
        self.count = 0
        self.fixation: Rest | None = None
        """The latest, which may be over."""
        self._rest: Rest | None = None
        self._stray: Rest | None = None
        self._last: complex | None = None
        self._steps: deque[float] = deque(maxlen=60)

    def add(self, time_s: float, point: complex) -> Rest:
        """The rest that this sample belongs to. One stray sample does not end a fixation; two in a row do."""
        if self._last is not None:
            self._steps.append(abs(point - self._last))
        self._last = point
        radius = min(max(_RADIUS_STEPS * median(self._steps or [0.0]), _RADIUS_WIDTHS[0]), _RADIUS_WIDTHS[1])

        def takes(rest: Rest) -> bool:
            return time_s - rest.end_s <= MAX_GAP_S and abs(point - rest.centre) <= radius

        if self._rest is None or not takes(self._rest):
            stray, self._stray = self._stray, Rest(point, time_s, time_s)
            if stray is None or not takes(stray):
                self._rest = self._rest if stray is None else None
                return self._stray
            self._rest = stray
        was_fixation = self.fixation is self._rest
        self._rest, self._stray = self._rest.with_sample(time_s, point), None
        if self._rest.is_fixation:
            self.count += not was_fixation
            self.fixation = self._rest
        return self._rest

    def recent(self, time_s: float) -> Rest | None:
        """Where the gaze last was, unless that is longer ago than a blink lasts."""
        rest = self._stray or self._rest
        return rest if rest and time_s - rest.end_s <= MAX_GAP_S else None
