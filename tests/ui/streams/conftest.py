"""The Streams and Calibration menus on a bare window, with a simulated user before it."""

from dataclasses import replace

import pytest
from PySide6.QtCore import QCoreApplication, QEvent, QTimer
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMainWindow
from tests.calibration.simulation import FRAME, Sitter, User, screen_at

from gazeline.live.live import Live
from gazeline.ui.calibration.control import CalibrationControl
from gazeline.ui.calibration.monitors import display_of
from gazeline.ui.host import Host
from gazeline.ui.launch import application
from gazeline.ui.streams.control import StreamsControl


class Desk:
    """The user follows the dialog's targets, and otherwise looks at `GAZE`, in shares of the screen."""

    GAZE = (0.3, 0.7)

    def __init__(self):
        application()
        self.size_px = width, height = display_of(QGuiApplication.primaryScreen()).size_px
        self.sitter = Sitter(User(screen_at(0, 240 * height / width + 15, size_px=self.size_px)))
        self.host, self.window = Host(Live(None, tracker=self.sitter.tracker)), QMainWindow()
        self.host.has_camera = True
        self.said, self.markers = [], []
        self.host.said.connect(self.said.append)
        self.host.live.add_sink(self)
        self.window.calibration = self.calibration = CalibrationControl(self.host, self.window)
        self.streams = StreamsControl(self.host, self.window)
        self.camera = QTimer(self.window, interval=10, timeout=self._frame)

    def _frame(self):
        if dialog := self.calibration.dialog:
            self.host.tracked.emit(self.sitter.answer(dialog.scene))
            return
        self.sitter.time_s += 1 / self.sitter.rate_hz
        point_px = self.GAZE[0] * self.size_px[0], self.GAZE[1] * self.size_px[1]
        observation = self.sitter.user.look(point_px, time_s=self.sitter.time_s)[0]
        tracked = self.host.tracker.from_observations(replace(FRAME, time_s=self.sitter.time_s), [observation])
        for server in self.streams.servers.values():
            server.write(tracked)

    def write(self, tracked):
        pass

    def mark(self, label, time_s):
        self.markers.append(label)

    def close(self):
        pass


@pytest.fixture
def desk(qtbot):
    yield (made := Desk())
    made.camera.stop()
    for part in made.streams, made.calibration, made.host.live:
        part.close()
    made.window.deleteLater()
    QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
