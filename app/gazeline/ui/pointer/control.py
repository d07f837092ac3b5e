"""The one object that the main window plugs in: it starts the pointer, holds it back, and serves its requests."""

import math
import time
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QApplication, QMenu, QWidget

from gazeline.pointer.settings import Click, Mode
from gazeline.sample import GazeSample
from gazeline.tracker import Tracked
from gazeline.ui.fullscreen import FullScreen
from gazeline.ui.host import Host
from gazeline.ui.pointer import choices
from gazeline.ui.pointer.lid_keys import DIALOG_KEYS, STIMULUS_KEYS, LidKeys
from gazeline.ui.pointer.menu import PointerMenu

if TYPE_CHECKING:
    from gazeline.pointer.feedback import Feedback
    from gazeline.pointer.pointer import Request
    from gazeline.pointer.sink import PointerSink
    from gazeline.sources import SourceSpec
    from gazeline.ui.pointer.desktop import Desktop
    from gazeline.ui.pointer.tray import Tray
    from gazeline.ui.window import MainWindow

_SECOND_TRY_S = 60.0


class PointerControl(QObject):
    _feedback_came = Signal(object)
    _request_came = Signal(str)
    _failure_came = Signal(str)

    def __init__(self, host: Host, window: MainWindow) -> None:
        super().__init__(window)
        self._host, self._window = host, window
        self.settings = replace(choices.recall(host), mode=None)
        self.sink: PointerSink | None = None
        self.desktop: Desktop | None = None
        self.tray: Tray | None = None
        self._file: SourceSpec | None = None
        """A file drives the pointer only if the pointer was started on it."""
        self._lid_keys: LidKeys | None = None
        self._calibration_offered = self._closed = False
        self._drift_failed_s = -math.inf
        menu = PointerMenu(host, self, window)
        self.menu: QMenu = menu
        self._at_launch = menu.at_launch
        queued = Qt.ConnectionType.QueuedConnection
        self._feedback_came.connect(self._show, queued)
        self._request_came.connect(self._serve, queued)
        self._failure_came.connect(self._fail, queued)
        host.tracked.connect(self._watch)
        host.source_changed.connect(self._suspend_if_due)
        host.stimulus_changed.connect(self._suspend_if_due, queued)  # By then its window is up.
        window.calibration.profile_changed.connect(self._configure)
        QTimer.singleShot(0, self, self._launch)

    def start(self, mode: Mode | None, click: Click | None) -> None:
        """As the command line asks. Nothing of it is remembered."""
        self._take_file()
        self._change(mode=mode or choices.recall(self._host).mode, click=click)

    def pick(self, name: str, value: object) -> None:
        """Change a setting, and remember it."""
        if name == "mode":
            self._take_file()
        if value or name != "mode":
            choices.store(self._host, name, value)
        self._change(**{name: value})

    def hide_window(self) -> None:
        from gazeline.ui.pointer.tray import Tray

        self.tray = self.tray or Tray(self._window)
        self.tray.hide_window()

    def close(self) -> None:
        self._closed = True
        self._stop()

    def _launch(self) -> None:
        if self._at_launch.isChecked() and not self.settings.mode:
            self.settings = choices.recall(self._host)
        self._change()

    def _take_file(self) -> None:
        player = self._window.player
        self._file = None if player.demo else player.spec

    def _change(self, **changes: Any) -> None:
        self.settings = replace(self.settings, **changes)
        if self._closed or not (self.settings.mode or self.settings.learn_real_clicks):
            self._stop()
        elif not self.sink:
            with self._host.reporting():
                self._open()
            if not self.sink:
                self.settings = replace(self.settings, mode=None)
        self._configure()

    def _open(self) -> None:
        from gazeline.pointer.sink import PointerSink
        from gazeline.ui.pointer.desktop import Desktop

        self.sink = sink = PointerSink(self._host.tracker, None, self._feedback_came.emit, self._request_came.emit)
        self.desktop = Desktop(self)
        self.desktop.palette.chosen.connect(sink.choose)
        self._suspend_if_due()
        self._host.live.add_sink(sink, self._failure_came.emit)

    def _stop(self) -> None:
        sink, desktop, self.sink, self.desktop = self.sink, self.desktop, None, None
        if sink and desktop:
            desktop.close()
            desktop.deleteLater()
            # Whatever ended it has been said already.
            with suppress(Exception):
                self._host.live.remove_sink(sink)
            sink.undo_learning()

    def _fail(self, reason: str) -> None:
        self._host.said.emit(f"The pointer has stopped: {reason}")
        self.settings = replace(self.settings, mode=None)
        self._stop()

    def _configure(self) -> None:
        if self.sink:
            corner = (self._window.calibration.screen() or QGuiApplication.primaryScreen()).geometry().topLeft()
            self.sink.configure(self.settings, (corner.x(), corner.y()))

    def _covering_window(self) -> QWidget | None:
        """Another program's stimulus does not count: nothing here could end it, and its user may need the pointer."""
        if (dialog := self._window.calibration.dialog) or not self._host.stimulus_showing:
            return dialog
        shown = (each for each in QApplication.topLevelWidgets() if isinstance(each, FullScreen) and each.isVisible())
        return next(shown, None)

    def _suspend_if_due(self) -> None:
        if self.sink:
            in_charge = self._host.has_camera or self._window.player.spec == self._file
            self.sink.suspend(self._covering_window() is not None or not in_charge)
            # A recording has one calibration, as its sidecar says.
            self.sink.upkeep.frozen = self._host.recording

    def _watch(self, tracked: Tracked) -> None:
        self._suspend_if_due()
        hands_free = bool(self.settings.mode and self.settings.click and self._host.has_camera)
        self._window.transport.camera_needed = hands_free
        sample = tracked.samples[0]
        if sample.face_id != tracked.user_id:
            sample = GazeSample(frame=sample.frame, time_s=sample.time_s)
        self._press_keys(self._covering_window() if hands_free else None, sample)
        if self.settings.mode in ("gaze", "both") and self._host.has_camera:
            self._offer_calibration(sample)

    def _press_keys(self, window: QWidget | None, sample: GazeSample) -> None:
        if window is None:
            self._lid_keys = None
            return
        if not self._lid_keys or self._lid_keys.window is not window:
            self._lid_keys = LidKeys(window, DIALOG_KEYS if self._window.calibration.dialog else STIMULUS_KEYS)
        self._lid_keys.add(sample)

    def _offer_calibration(self, sample: GazeSample) -> None:
        if sample.status == "ok" and not self._calibration_offered:
            self._calibration_offered = True
            if sample.screen_width_px is None and not self._window.calibration.dialog:
                self._serve("calibrate")

    def _show(self, feedback: Feedback | None) -> None:
        if self.desktop:
            self.desktop.show(feedback if self.settings.click else None)

    def _serve(self, request: Request) -> None:
        calibration = self._window.calibration
        if request == "move":
            self.pick("palette_left", not self.settings.palette_left)
            return
        if self._host.recording:
            self._host.said.emit("The calibration cannot change during a recording")
            return
        # Someone whose gaze is too far off for a drift correction cannot reach Calibrate either.
        stuck = request == "rescue" and time.monotonic() - self._drift_failed_s < _SECOND_TRY_S
        with self._host.reporting():
            if request == "calibrate" or stuck or calibration.screen() is None:
                calibration.calibrate_hands_free()
            else:
                self._correct_drift()
        self._suspend_if_due()

    def _correct_drift(self) -> None:
        """It counts as failed until it is accepted."""
        self._drift_failed_s = time.monotonic()
        self._window.calibration.correct_drift().accepted.connect(lambda _: setattr(self, "_drift_failed_s", -math.inf))
