"""Runs the calibration dialog for an Open Gaze client."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QGuiApplication, QScreen
from PySide6.QtWidgets import QWidget

from gazeline.calibration.shots import Display
from gazeline.errors import GazelineError
from gazeline.procedures.steps import Step
from gazeline.sources.clock import now_s
from gazeline.streams.open_gaze import steps
from gazeline.streams.open_gaze.calibration import CalibrationJob
from gazeline.ui.calibration.monitors import display_of
from gazeline.ui.host import Host

if TYPE_CHECKING:
    from gazeline.ui.calibration.control import CalibrationControl


class DialogCalibrator(QObject):
    """A Calibrator. Its signals carry the server's calls over to the GUI thread."""

    _asked = Signal(object, float)
    _cancelled = Signal(object)

    def __init__(self, host: Host, calibration: CalibrationControl) -> None:
        super().__init__(calibration)
        self._host, self._calibration = host, calibration
        self._dialogs: dict[CalibrationJob, QWidget] = {}
        self._asked.connect(self._open, Qt.ConnectionType.QueuedConnection)
        self._cancelled.connect(self._close, Qt.ConnectionType.QueuedConnection)

    def start(self, job: CalibrationJob) -> None:
        self._asked.emit(job, now_s())

    def cancel(self, job: CalibrationJob) -> None:
        self._cancelled.emit(job)

    def _open(self, job: CalibrationJob, asked_s: float) -> None:
        def start(display: Display) -> Step[steps.Answer]:
            return steps.calibrate(display, job.request, self._host.tracker, job.show_target, now_s() - asked_s)

        def take(answer: steps.Answer) -> None:
            self._calibration.profiles.keep(answer.outcome.profile)
            self._host.tracker.check_passed(answer.outcome.user_id)
            job.finish(answer.result)
            self._host.said.emit(
                f"Calibrated for an Open Gaze client: {answer.result.mean_error_px:.0f} px off. Not saved"
            )

        def end() -> None:
            self._dialogs.pop(job, None)
            job.finish(None)

        try:
            if self._host.recording:
                raise GazelineError("a recording keeps one calibration, so start it afterwards")
            self._dialogs[job] = dialog = self._calibration.run(self._screen(job), start, take)
        except GazelineError as error:
            self._host.said.emit(f"An Open Gaze client could not calibrate: {error}")
            end()
        else:
            dialog.closed.connect(end)

    def _close(self, job: CalibrationJob) -> None:
        if dialog := self._dialogs.get(job):
            dialog.close()
            self._host.said.emit("The Open Gaze client ended its calibration early, so nothing was changed")

    def _screen(self, job: CalibrationJob) -> QScreen:
        """One of the size that the client names. Among those, the calibrated one, or else the main one."""
        wanted_px, calibrated = job.request.screen_size_px, self._calibration.screen()
        return min(QGuiApplication.screens(), key=lambda it: (display_of(it).size_px != wanted_px, it != calibrated))
