"""A video that is asked for its picture at any time."""

from pathlib import Path

import numpy as np

from gazeline.errors import GazelineError
from gazeline.sources.frame import Frame
from gazeline.sources.video import Video

_DECODED_THROUGH_S = 1.0
"""To get further ahead than this, it is quicker to seek."""
_ROUNDING_S = 1e-4


class Film:
    _shown: Frame
    _next: Frame | None

    def __init__(self, path: Path) -> None:
        self._path, self._video = path, Video(path)
        try:
            self._read_on()
        except GazelineError:
            self.close()
            raise
        self.is_still = self._next is None
        """As a GIF may be."""
        self._step_s = self._next.position_s if self._next else 0.0

    def at(self, time_s: float) -> np.ndarray:
        """The picture that shows then, as the very same array for as long as it does."""
        time_s = max(time_s, 0) + _ROUNDING_S
        if time_s < self._shown.position_s or (self._next and time_s > self._next.position_s + _DECODED_THROUGH_S):
            self._video.seek(time_s)
            self._read_on()
        while self._next and self._next.position_s <= time_s:
            self._step_s = self._next.position_s - self._shown.position_s
            self._shown, self._next = self._next, next(self._frames, None)
        return self._shown.image

    def is_over(self, time_s: float) -> bool:
        """Whether its last picture has had its turn by then. Ask `at` first."""
        return self._next is None and time_s + _ROUNDING_S >= self._shown.position_s + self._step_s

    def close(self) -> None:
        self._video.close()

    def _read_on(self) -> None:
        self._frames = iter(self._video)
        if (first := next(self._frames, None)) is None:
            raise GazelineError(f"{self._path}: the video is damaged")
        self._shown, self._next = first, next(self._frames, None)
