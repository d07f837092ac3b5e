"""Eyes shut on purpose."""

from typing import Literal

from gazeline.sample import GazeSample

Closure = Literal["click", "rescue"]

CLOSURES_S: dict[Closure, tuple[float, float]] = {"click": (0.7, 2.0), "rescue": (3.0, 6.0)}
"""A natural blink is shorter than any of these, and resting the eyes takes longer."""
_LEAST_SHUT_SHARE = 0.75
"""Blinks in quick succession run into one, but the lids rise in between."""
_HALF_OPEN = 0.5
_OPEN_FRAMES = 2
_REOPENING_S = 1.0


class Lids:
    """A closure counts when it ends, since only then is its length known."""

    def __init__(self) -> None:
        self.restart()

    def restart(self) -> None:
        self._first_s = self._last_s = 0.0
        self._frames = self._shut_frames = self._open_frames = self._frames_until_last = 0

    @property
    def began_s(self) -> float:
        return self._first_s

    @property
    def closure(self) -> Closure | None:
        """What opening the eyes now would mean."""
        if not self._shut_frames or self._shut_frames < _LEAST_SHUT_SHARE * self._frames_until_last:
            return None
        shut_s = self._last_s - self._first_s
        return next((name for name, (least_s, most_s) in CLOSURES_S.items() if least_s <= shut_s <= most_s), None)

    @property
    def shut(self) -> bool:
        return self._shut_frames > 0

    def add(self, time_s: float, sample: GazeSample) -> Closure | None:
        """The closure that this frame ends. One frame that is misread as open ends none."""
        status = sample.status
        # A blink's status lasts until the lids are up again, which takes real ones as long as they were shut.
        if status == "blink" and min(sample.left_openness or 0, sample.right_openness or 0) < _HALF_OPEN:
            if not self.shut:
                self._first_s, self._frames = time_s, 0
            self._last_s, self._open_frames, self._frames_until_last = time_s, 0, self._frames + 1
            self._shut_frames += 1
        self._frames += 1
        self._open_frames += status == "ok"
        if not self.shut or (status != "no_face" and self._open_frames < _OPEN_FRAMES):
            return None
        ended = self.closure if status == "ok" and time_s - self._last_s < _REOPENING_S else None
        self._shut_frames = 0
        return ended
