"""The real window, on a machine whose only camera is a stand-in."""

import cv2
import pytest
from PySide6.QtCore import QCoreApplication, QEvent
from PySide6.QtWidgets import QFileDialog
from tests.sources.clips import cards, write_clip
from tests.sources.stand_in import StandIn

from gazeline.sources import open_source, realsense
from gazeline.tracker import Tracker
from gazeline.ui.launch import application
from gazeline.ui.window import FIRST_SIZE, MainWindow


@pytest.fixture
def webcam(monkeypatch):
    """Unplugged until a test plugs it in."""
    stand_in = StandIn(monkeypatch, period_s=1 / 30)
    stand_in.plugged = False
    monkeypatch.setattr(realsense, "list_realsenses", list)
    monkeypatch.setattr("gazeline.live.playback.RETRY_S", 0.05)
    monkeypatch.setattr("gazeline.ui.source_menu.WATCH_MS", 50)
    return stand_in


@pytest.fixture
def open_window(qtbot, webcam, tmp_path):
    """Opens a window on a source, and waits for its first picture unless told not to."""
    windows = []

    def open_on(spec=None, settings=None, wait=True, **tracking):
        application()
        window = MainWindow(Tracker(device="cpu", **tracking))
        windows.append(window)
        if not window.host.settings.contains("geometry"):
            window.resize(FIRST_SIZE)  # However small the test's screen is.
        window.host.settings.setValue("record/folder", str(tmp_path / "out"))
        window.sources.open(spec, settings)
        with qtbot.waitExposed(window):
            window.show()
        if wait:
            qtbot.waitUntil(lambda: window.view.tracked is not None, timeout=20_000)
        return window

    yield open_on
    for window in windows:
        window.close()
        window.deleteLater()
    QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


@pytest.fixture
def until(qtbot):
    """Patient, since the tests share their cores."""
    return lambda condition: qtbot.waitUntil(lambda: bool(condition()), timeout=20_000)


@pytest.fixture
def choose_file(monkeypatch):
    """Answers the next file dialog."""

    def choose(path):
        monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_, **__: (str(path), ""))
        monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_, **__: str(path))

    return choose


@pytest.fixture(scope="session")
def face(demo_clip):
    with open_source(demo_clip) as clip:
        return next(iter(clip)).image


@pytest.fixture(scope="session")
def portrait(face, tmp_path_factory):
    """The face, well to the left of the middle."""
    path = tmp_path_factory.mktemp("portrait") / "portrait.png"
    cv2.imwrite(str(path), cv2.copyMakeBorder(face, 0, 0, 0, 300, cv2.BORDER_CONSTANT))
    return path


@pytest.fixture(scope="session")
def numbered_clip(tmp_path_factory):
    """Thirty numbered cards, one a second."""
    return write_clip(tmp_path_factory.mktemp("clip") / "cards.mp4", cards(30), rate=1)
