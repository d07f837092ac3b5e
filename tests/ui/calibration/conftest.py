"""The calibration menu on a bare host, with no window and no camera thread around it."""

import pytest
from PySide6.QtCore import QCoreApplication, QEvent
from PySide6.QtWidgets import QWidget
from tests.ui.calibration.desk import Desk

from gazeline.live.live import Live
from gazeline.ui.calibration.control import CalibrationControl
from gazeline.ui.host import Host
from gazeline.ui.launch import application


@pytest.fixture
def start(qtbot):
    """Starts the application's calibration part on a tracker. Gives the host, the control and what is said."""
    started = []

    def start_on(tracker):
        application()
        host, window, said = Host(Live(None, tracker=tracker)), QWidget(), []
        host.has_camera, tracker.camera_name = True, "Desk camera"
        control = CalibrationControl(host, window)
        host.said.connect(said.append)
        started.append((control, window, host))
        QCoreApplication.processEvents()
        return host, control, said

    yield start_on
    for control, window, host in started:
        control.close()
        host.live.close()
        window.deleteLater()
    QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


@pytest.fixture
def desk(start, qtbot):
    return Desk(start, qtbot)
