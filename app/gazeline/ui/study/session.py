"""One participant, from calibration to the last stimulus."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtGui import QScreen

from gazeline.calibration.correction import complaint
from gazeline.errors import GazelineError, describe
from gazeline.procedures.runs import Plan
from gazeline.recording.recording import Recording
from gazeline.recording.sidecar import StudyInfo
from gazeline.sources.clock import now_s
from gazeline.study.folder import Study
from gazeline.ui.study.presentation import Presentation
from gazeline.ui.study.request import NEEDS_CAMERA, Request
from gazeline.ui.study.screen import StimulusScreen

if TYPE_CHECKING:
    from gazeline.ui.calibration.dialog import CalibrationDialog
    from gazeline.ui.window import MainWindow

BRIEFING = "Look at the cross whenever it appears.\nThen look at what follows, as you like."
BRIEFING_MS = 5000
SILENCE_MS = 30_000
_WATCH_MS = 20


class Session(QObject):
    """It covers the screen throughout, so the participant never sees the window with their gaze.

    Whatever ends it, what has been recorded is kept. One that is `unattended` closes by itself after the last stimulus.
    """

    ended = Signal()

    def __init__(self, window: MainWindow, study: Study, request: Request, screen: QScreen, unattended: bool) -> None:
        self._csv, self._stimuli = study.new_recording(request.participant), study.stimuli(request.seed)
        for stimulus in self._stimuli:
            stimulus.picture()  # A damaged file is named now, and not halfway through someone's time.
        super().__init__(window)
        self.failure = ""
        self.recording: Recording | None = None
        self._window, self._host, self._request, self._unattended = window, window.host, request, unattended
        self._displays, self._profile = self._host.tracker.displays, window.calibration.profiles.current
        self._dialog: CalibrationDialog | None = None
        self._drift_deg: list[float] = []
        self._stop_cause = ""
        self._rewound_s: float | None = None
        self._over = self._calibrated = False

        self.screen = StimulusScreen(self._host, screen if request.calibrate else window.calibration.screen() or screen)
        self.screen.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.screen.closed.connect(self._end)
        self.screen.next_asked.connect(self._go_on)
        self.presentation = Presentation(self._host, self.screen, self._stimuli, request.seconds)
        self.presentation.drift_measured.connect(self._note)
        self.presentation.finished.connect(self._finish)
        self.presentation.failed.connect(self._fail)
        self._watch = self._timer(_WATCH_MS, self._wait_for_source)
        self._briefing = self._timer(BRIEFING_MS, self._record)
        self._silence = self._timer(SILENCE_MS, self._fail_in_silence)
        self._host.tracked.connect(self._hear_frame)

    @property
    def summary(self) -> str:
        if not self.recording:
            return self.failure or "the study was stopped before its first stimulus, so nothing was recorded"
        path, shown, count = self.recording.path, self.presentation.shown, len(self._stimuli)
        cause = f"{cause}. " if (cause := self.failure or self._stop_cause) else ""
        seed = "" if self._request.seed is None else f", shuffled with seed {self._request.seed}"
        drift = f" The error at the crosses was at most {max(self._drift_deg):.1f}°." if self._drift_deg else ""
        return f"{cause}{path.stem} saw {shown} of {count} stimuli{seed}.{drift} Saved {path}"

    def start(self) -> None:
        self.screen.show_words("Getting ready", "Escape stops", self._watch.start)
        self.screen.cover()
        self._silence.start()

    def stop(self) -> None:
        if not self._over:
            self.screen.close()

    def _timer(self, interval_ms: int, slot: Callable[[], None]) -> QTimer:
        def run() -> None:
            try:
                slot()
            except (GazelineError, OSError) as error:
                self._fail(describe(error))

        timer = QTimer(self, interval=interval_ms)
        timer.timeout.connect(run)
        return timer

    def _hear_frame(self) -> None:
        if self._silence.isActive():
            self._silence.start()

    def _fail_in_silence(self) -> None:
        raise GazelineError(self._host.live.status.message or "the camera gives no pictures")

    def _wait_for_source(self) -> None:
        player, newest = self._window.player, self._host.live.newest
        if player.status.state in ("failed", "lost"):
            raise GazelineError(player.status.message)
        if not (player.source and newest):
            return
        if player.source.live:
            self._watch.stop()
            player.play()
            self._calibrate()
        elif self._request.calibrate or newest.tracked.frame.time_s is None:
            raise GazelineError(NEEDS_CAMERA if self._request.calibrate else "a study needs a camera or a video")
        elif self._rewound_s is None:
            if not self._window.calibration.screen():
                # The points of someone in a file lie on the screen that they sat at, connected or not.
                self._host.tracker.displays = None
            player.pause()
            self._rewound_s = now_s()
            self._host.live.seek(0)
        elif newest.captured_s >= self._rewound_s and newest.tracked.frame.index == 0:
            self._watch.stop()
            self._need_screen_point()
            self._record()

    def _need_screen_point(self) -> None:
        newest = self._host.live.newest
        if not (correction := newest.tracked.correction if newest else None):
            raise GazelineError("a study needs a profile for this source; choose one under Calibration › Profile")
        if not correction.calibration.screen:
            raise GazelineError(complaint(correction.profile, correction.misfit or "it was fitted to directions"))

    def _calibrate(self) -> None:
        control = self._window.calibration
        if self._request.calibrate:
            plan = Plan(name=self._csv.stem, lively=control.lively_action.isChecked())
            self._dialog = control.calibrate(plan, self.screen.screen())
        else:
            self._need_screen_point()
            self._dialog = control.validate()
        self._dialog.gives_verdict = False
        self._dialog.accepted.connect(lambda: setattr(self, "_calibrated", True))
        self._dialog.failed.connect(lambda reason: setattr(self, "failure", reason))
        self._dialog.closed.connect(self._brief)

    def _brief(self) -> None:
        self._dialog = None
        if self._calibrated and not self._over:
            self.screen.show_words(BRIEFING, "It starts in a moment. Space moves on, Escape stops")
            self.screen.cover()
            self._briefing.start()
        else:
            self.stop()

    def _go_on(self) -> None:
        if self._briefing.isActive():
            self._briefing.start(0)

    def _record(self) -> None:
        self._briefing.stop()
        self.recording = self._window.recorder.record_study(self._csv)
        self._window.recorder.stopped.connect(self._hear_stop)
        for mark in self._window.recorder.marks:  # A key pressed in the main window would end a showing.
            mark.setEnabled(False)
        self._note()
        self.presentation.start()
        if not self._host.has_camera:
            self._host.live.seek(0)
        self._window.player.play()

    def _note(self, *drift_deg: float) -> None:
        assert self.recording
        self._drift_deg += [round(each, 2) for each in drift_deg]
        info = StudyInfo(seed=self._request.seed, seconds=self._request.seconds or None, drift_deg=self._drift_deg)
        with self._host.reporting():
            self.recording.note(study=info)

    def _hear_stop(self) -> None:
        """The recording has ended by itself, or at our own asking."""
        self._window.recorder.stopped.disconnect(self._hear_stop)
        self.failure = self.failure or self._window.recorder.failure
        if self.presentation.running:
            if not self.presentation.complete:
                status = self._window.player.status
                what = "the source ended" if status.state == "ended" else "the recording ended"
                self._stop_cause = status.message or f"{what} before the study did"
            self._finish()

    def _finish(self) -> None:
        self._stop_recording()
        if self._unattended or self.failure or self._stop_cause:
            self.stop()
        else:
            # Not Space: whoever has pressed it for each stimulus would press it again, and see their gaze.
            self.screen.show_words("Thank you", "Escape returns to Gazeline")

    def _fail(self, reason: str) -> None:
        self.failure = reason
        self.stop()

    def _stop_recording(self) -> None:
        for timer in self._watch, self._briefing, self._silence:
            timer.stop()
        self.presentation.stop()
        if self.recording is self._window.recorder.recording:
            self._window.recorder.stop()

    def _end(self) -> None:
        self._over = True
        if self._dialog:
            self._dialog.close()
        self._stop_recording()
        if self._rewound_s is not None:
            self._host.tracker.displays = self._displays
        if self._calibrated and self._request.calibrate:  # It suits nobody who comes next.
            self._window.calibration.profiles.use(self._profile)
        self.ended.emit()
