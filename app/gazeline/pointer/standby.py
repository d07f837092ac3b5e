"""Pausing and scrolling, when the system's pointer is left alone and the palette has one button, to end it."""

import math
from dataclasses import replace
from typing import Literal

import numpy as np

from gazeline.pointer.dwell import countdown
from gazeline.pointer.feedback import Ring
from gazeline.pointer.monitor import whole_px
from gazeline.pointer.palette import Palette
from gazeline.pointer.settings import PointerSettings

SCROLL_BAND = 0.25
"""The share of the screen's height, at the top and at the bottom, where a look scrolls."""

_AT_BUTTON_DEG, _NEAR_BUTTON_DEG = 5.0, 15.0
_RESUME_S = {"paused": 2.0, "scrolling": 1.0}
_SETTLED_S = 0.4
_NOTCHES_PER_S = (1.5, 6.0)


class Standby:
    """`at_px` is where the user attends: the gaze, or with the head alone, where the pointer would be."""

    def __init__(self, state: Literal["paused", "scrolling"], palette: Palette, settings: PointerSettings) -> None:
        self.state, self.palette, self._settings = state, replace(palette, actions=("resume",)), settings
        self._button_px = self.palette.centre_px("resume")
        self._away_s = math.inf
        self._notches = 0.0

    def at_button(self, at_px: np.ndarray) -> bool:
        return self._from_button_deg(at_px) < _AT_BUTTON_DEG

    def ring(self, time_s: float, at_px: np.ndarray, steady_s: float, attending: bool) -> Ring | None:
        """A full one ends the standby. Resume lies where Pause did, so the user must first have looked away from it."""
        radius_px = self.palette.button_px // 2
        if self._settings.mode == "head":
            steady_s = math.inf  # The head chooses, whatever the eyes do.
        if attending and self.at_button(at_px):
            needed_s = _RESUME_S[self.state]
            progress = countdown(needed_s - min(time_s - self._away_s, steady_s), needed_s)
            return Ring(whole_px(self._button_px), radius_px, progress * (self._settings.click == "dwell"))
        if steady_s > _SETTLED_S or self._away_s < math.inf:
            self._away_s = time_s
        wanted = self.state == "scrolling" or self._from_button_deg(at_px) < _NEAR_BUTTON_DEG
        return Ring(whole_px(at_px), radius_px // 3, 0.0) if self._settings.mode == "head" and wanted else None

    def notches_down(self, at_px: np.ndarray, steady_s: float, elapsed_s: float) -> int:
        """The further into a band, the faster. In between, the page can be read."""
        down = at_px[1] / self.palette.monitor.size_px[1] - 0.5
        depth = (abs(down) - 0.5 + SCROLL_BAND) / SCROLL_BAND
        if self.state != "scrolling" or depth < 0 or steady_s < _SETTLED_S:
            return 0
        self._notches += math.copysign(np.interp(depth, (0, 1), _NOTCHES_PER_S) * elapsed_s, down)
        self._notches, notches = math.modf(self._notches)
        return int(notches)

    def _from_button_deg(self, at_px: np.ndarray) -> float:
        return math.dist(at_px, self._button_px) / self.palette.monitor.px_per_deg
