"""The recorded part of a session: a cross and a stimulus, in turn."""

import math
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtGui import QImage

from gazeline.errors import GazelineError, describe
from gazeline.procedures.steps import FrameClock, Run
from gazeline.sources.clock import now_s
from gazeline.study.stimuli import Stimulus
from gazeline.tracker import Tracked
from gazeline.ui.host import Host
from gazeline.ui.study.cross import CrossLook, look_at_cross
from gazeline.ui.study.film import Film
from gazeline.ui.study.screen import StimulusScreen

CROSS, END = "cross", "end"
CROSS_S = 1.0
"""The least, and all that it lasts when a file stands in for the camera."""
TAIL_S = 0.3
"""Frames that were taken during the last stimulus are still on their way when it ends."""
_TICK_MS = 5
_ROUNDING_S = 1e-4


class Presentation(QObject):
    """Its clock is that of the markers: the capture clock with a camera, and the frames' own with a file."""

    drift_measured = Signal(float)
    finished = Signal()
    failed = Signal(str)

    def __init__(self, host: Host, screen: StimulusScreen, stimuli: Sequence[Stimulus], seconds: float) -> None:
        super().__init__(screen)
        self.shown = 0
        """How many stimuli have been painted."""
        self._host, self._screen, self._stimuli, self._seconds = host, screen, stimuli, seconds or math.inf
        self._frames, self._since_s = FrameClock(), 0.0
        self._step: Callable[[float], None] | None = None
        self._check: Run[CrossLook] | None = None
        self._checking = False
        self._film: Film | None = None
        self._picture = np.empty(0)
        self._prepared = QImage()
        self._timer = QTimer(self, interval=_TICK_MS, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)
        host.tracked.connect(self._check_drift)
        screen.next_asked.connect(self._skip)

    @property
    def running(self) -> bool:
        return self._timer.isActive()

    @property
    def complete(self) -> bool:
        """While it is running: the last stimulus has had its time."""
        return self._step == self._wait_for_last_frames

    def start(self) -> None:
        self._timer.start()
        self._show_next()

    def stop(self) -> None:
        if self.running and not self.complete:
            self._host.live.mark(END)
        self._timer.stop()
        self._step, self._checking = None, False
        self._close_film()

    def _clock_s(self) -> float:
        if self._host.has_camera:
            return now_s()
        newest = self._host.live.newest
        return self._frames.tick(newest.tracked) if newest else self._frames.elapsed_s

    def _begin(self, label: str, step: Callable[[float], None]) -> None:
        self._host.live.mark(label)
        self._since_s, self._step = self._clock_s(), step

    def _tick(self) -> None:
        try:
            if self._step:
                self._step(self._clock_s() - self._since_s + _ROUNDING_S)
        except (GazelineError, OSError) as error:
            self.failed.emit(describe(error))

    def _show_next(self) -> None:
        self._step = None
        if self.shown < len(self._stimuli):
            self._screen.show_cross(partial(self._begin, CROSS, self._load))
        else:
            self._screen.show_words("Thank you", then=partial(self._begin, END, self._wait_for_last_frames))

    def _load(self, _: float) -> None:
        """Behind the cross, so that the stimulus comes with no delay."""
        self._close_film()
        stimulus = self._stimuli[self.shown]
        self._film = Film(stimulus.path) if stimulus.is_video else None
        self._picture = self._film.at(0) if self._film else stimulus.picture()
        self._prepared = self._screen.prepare(self._picture)
        # Whoever is in a file cannot have seen this cross.
        self._check, self._checking, self._step = None, self._host.has_camera, self._hold_cross

    def _check_drift(self, tracked: Tracked) -> None:
        if not self._checking:
            return
        if not (tracked.correction and tracked.correction.calibration.screen):
            self.failed.emit("the profile no longer gives a point on the screen")
            return
        self._check = self._check or Run(look_at_cross(tracked.correction))
        try:
            self._check.feed(tracked)
        except GazelineError:  # Someone else has taken the seat: their look is measured afresh.
            self._check = None
            return
        if look := self._check.result:
            self._checking = False
            self._host.tracker.check_passed(look.passed_id)
            if look.error_deg is not None:
                self.drift_measured.emit(look.error_deg)

    def _hold_cross(self, elapsed_s: float) -> None:
        if elapsed_s >= CROSS_S and not self._checking:
            self._step = None
            self._screen.show_picture(self._prepared, self._begin_showing)

    def _begin_showing(self) -> None:
        self._begin(self._stimuli[self.shown].name, self._play)
        self.shown += 1

    def _play(self, elapsed_s: float) -> None:
        film = self._film if self._film and not self._film.is_still else None
        picture = film.at(elapsed_s) if film else self._picture
        if film.is_over(elapsed_s) if film else elapsed_s >= self._seconds:
            self._show_next()
        elif picture is not self._picture:
            self._picture = picture
            self._screen.show_picture(self._screen.prepare(picture, quickly=True))

    def _skip(self) -> None:
        if self._step == self._play:
            self._show_next()

    def _wait_for_last_frames(self, elapsed_s: float) -> None:
        if elapsed_s >= TAIL_S:
            self.finished.emit()

    def _close_film(self) -> None:
        if self._film:
            self._film.close()
            self._film = None
