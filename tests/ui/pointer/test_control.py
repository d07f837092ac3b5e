"""The window's part, with a stand-in for the system's pointer."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from PySide6.QtCore import QObject, QPoint, Qt, Signal
from PySide6.QtGui import QGuiApplication, QPainter, QPixmap, QScreen
from PySide6.QtWidgets import QApplication, QSystemTrayIcon
from tests.pointer.simulation import FakeMouse
from tests.ui.driving import entries, pick, pixels, places_of

from gazeline.pointer.feedback import Feedback, Ring
from gazeline.pointer.magnifier import Magnifier
from gazeline.pointer.monitor import Monitor
from gazeline.pointer.palette import Palette
from gazeline.sample import GazeSample
from gazeline.ui import theme
from gazeline.ui.launch import application
from gazeline.ui.pointer.desktop import Desktop
from gazeline.ui.study.screen import StimulusScreen


class Dialog(QObject):
    accepted = Signal(object)


@pytest.fixture
def mouse(monkeypatch):
    monkeypatch.setattr("gazeline.pointer.sink.open_mouse", lambda: made)
    return (made := FakeMouse())


@pytest.fixture
def open_pointer(open_window, mouse):
    def open_on(*arguments, **named):
        window = open_window(*arguments, **named)
        return window, window.pointer

    return open_on


@pytest.fixture
def seated(webcam, face):
    picture = cv2.resize(face, (640, 640 * face.shape[0] // face.shape[1]))
    webcam.plugged, webcam.picture = True, lambda number: picture


def test_one_remembered_switch_starts_it_all_at_launch(open_pointer, seated, until):
    window, control = open_pointer()
    assert control.sink is None
    pick(control.menu, "Move with", "Head alone")
    pick(control.menu, "Click by", "A long blink")
    pick(control.menu, "Start when Gazeline starts")
    window.close()

    window, control = open_pointer()
    until(lambda: control.desktop and control.desktop.palette.isVisible())
    assert (control.settings.mode, control.settings.click) == ("head", "blink")
    palette = control.desktop.palette
    window.close()
    assert not palette.isVisible()


def test_settings_that_make_no_sense_are_passed_over(open_pointer, home, until):
    (home / "window.ini").write_text("[pointer]\nat_launch=true\nmode=nose\ndwell_s=0\nspeed=1.5\nclick=a,b\n")
    control = open_pointer(wait=False)[1]
    until(lambda: control.sink)
    settings = control.settings
    assert (settings.mode, settings.click, settings.dwell_s, settings.speed) == ("both", "dwell", 0.8, 1.5)


def test_a_file_drives_the_pointer_only_if_it_was_started_on_that_file(open_pointer, mouse, demo_clip, until):
    window, control = open_pointer()
    control.start("head", None)
    first = window.host.live.newest.tracked.frame.index
    until(lambda: abs(window.host.live.newest.tracked.frame.index - first) > 20)
    assert mouse.at_px == (960, 540), "the demo moved the pointer"

    window.sources.open(str(demo_clip))
    control.start("head", None)
    until(lambda: mouse.at_px != (960, 540))
    assert not control.desktop.palette.isVisible()


def test_a_real_click_on_the_palette_pauses_and_the_menu_resumes(open_pointer, seated, until, qtbot):
    control = open_pointer()[1]
    control.start("head", "blink")
    palette = control.desktop.palette
    until(palette.isVisible)
    qtbot.mouseClick(palette, Qt.MouseButton.LeftButton, pos=palette.rect().center())
    until(lambda: control.desktop.shown.state == "paused")
    assert entries(control.menu)["Pause"].isChecked()
    pick(control.menu, "Pause")
    until(lambda: control.desktop.shown.state == "pointing")


def test_with_no_calibration_one_starts_by_itself_and_the_pointer_waits(open_pointer, seated, until):
    window, control = open_pointer()
    control.start("both", "dwell")
    until(lambda: window.calibration.dialog)
    until(lambda: not control.desktop.shown)
    shut_eyes(window, 1)
    assert window.calibration.dialog
    shut_eyes(window, 4)
    until(control.desktop.palette.isVisible)
    assert window.calibration.dialog is None


def test_shut_eyes_correct_drift_and_after_a_failure_start_a_calibration(open_pointer, monkeypatch):
    window, control = open_pointer(wait=False)
    dialog, started = Dialog(), []
    monkeypatch.setattr(window.calibration, "screen", QGuiApplication.primaryScreen)
    monkeypatch.setattr(window.calibration, "correct_drift", lambda: started.append("drift") or dialog)
    monkeypatch.setattr(window.calibration, "calibrate_hands_free", lambda: started.append("calibrate"))
    control._serve("rescue")
    dialog.accepted.emit(None)
    control._serve("rescue")
    control._serve("rescue")
    assert started == ["drift", "drift", "calibrate"]


def shut_eyes(window, seconds):
    """No frame of the camera's comes in between, since Qt's events wait."""
    tracked = window.view.tracked
    for number, status in enumerate(["blink"] * round(10 * seconds) + ["ok"] * 2):
        sample = GazeSample(frame=number, time_s=number / 10, face_id=0, status=status)
        window.host.tracked.emit(replace(tracked, faces=(replace(tracked.faces[0], sample=sample),), user_id=0))


def test_shut_eyes_move_a_stimulus_on_and_end_it(open_pointer, seated, until):
    window, control = open_pointer()
    control.start("head", "dwell")
    until(lambda: control.desktop.shown and window.view.tracked.faces)
    screen, asked = StimulusScreen(window.host, window.screen()), []
    screen.next_asked.connect(lambda: asked.append("next"))
    screen.cover()
    until(lambda: not control.desktop.shown)
    for seconds in 0.3, 1:
        shut_eyes(window, seconds)
    assert (asked, screen.isVisible()) == (["next"], True)
    shut_eyes(window, 4)
    assert (asked, screen.isVisible()) == (["next"], False)
    until(control.desktop.palette.isVisible)


def test_neither_another_programs_stimulus_nor_the_pause_button_takes_the_pointer_away(open_pointer, seated, until):
    window, control = open_pointer()
    window.host.set_stimulus("an experiment", True)
    control.start("head", "dwell")
    until(control.desktop.palette.isVisible)
    until(lambda: not window.transport.play.isEnabled())
    pick(control.menu, "Move with", "Off")
    until(window.transport.play.isEnabled)


def test_hidden_in_the_tray_it_goes_on(open_pointer, seated, until, monkeypatch):
    monkeypatch.setattr(QSystemTrayIcon, "isSystemTrayAvailable", lambda: True)
    window, control = open_pointer()
    control.start("head", "dwell")
    pick(control.menu, "Hide in the tray")
    assert not window.isVisible()
    assert not QApplication.quitOnLastWindowClosed()
    until(control.desktop.palette.isVisible)
    pick(control.tray.menu, "Show Gazeline")
    assert window.isVisible()
    assert QApplication.quitOnLastWindowClosed()


def test_wayland_is_named_as_the_reason(open_window, monkeypatch):
    monkeypatch.setattr("sys.platform", "linux")
    window, said = open_window(wait=False), []
    monkeypatch.setenv("WAYLAND_DISPLAY", "wayland-0")
    window.host.said.connect(said.append)
    control = window.pointer
    pick(control.menu, "Move with", "Head alone")
    assert any("Wayland" in text for text in said)
    assert (control.sink, control.settings.mode) == (None, None)


@pytest.fixture
def desktop(qtbot):
    made = Desktop(application())
    yield made
    made.close()


def blank_feedback():
    """For a monitor whose pixels are not Qt's, as under display scaling."""
    size = QGuiApplication.primaryScreen().size()
    return Feedback(Palette(Monitor((2 * size.width(), 2 * size.height()))))


def test_the_ring_fills_around_its_point(desktop):
    filled = []
    for progress in 0.25, 0.75:
        desktop.show(replace(blank_feedback(), ring=Ring((600, 400), 80, progress)))
        filled.append(len(places_of(pixels(desktop.countdown), theme.ACCENT.getRgb()[:3])))
    assert desktop.countdown.geometry().center() == QPoint(299, 199)
    assert filled[1] == pytest.approx(3 * filled[0], rel=0.1)


def test_a_label_that_is_too_wide_shrinks_to_fit(desktop):
    desktop.show(replace(blank_feedback(), palette=Palette(Monitor((1366, 768)), actions=("calibrate",))))
    desktop.palette.resize(26, 26)
    columns = np.flatnonzero((pixels(desktop.palette).min(-1) > 100).any(0))
    assert 0 < columns[0] < 5 and 20 < columns[-1] < 25


def test_the_magnifier_shows_a_point_where_a_look_at_it_would_click_it(desktop, until, monkeypatch):
    feedback, screen = blank_feedback(), QGuiApplication.primaryScreen()
    still = QPixmap(screen.size())
    still.fill(Qt.GlobalColor.white)
    with QPainter(still) as painter:
        painter.fillRect(318, 188, 4, 4, theme.RED)
    monkeypatch.setattr(QScreen, "grabWindow", lambda *_: still)
    monkeypatch.setattr(desktop._silence, "start", lambda: None)
    magnifier = Magnifier(feedback.palette.monitor, (600, 400), 9)
    desktop.show(replace(feedback, magnifier=magnifier))
    until(desktop.magnifier.isVisible)
    shown_px = 2 * (places_of(pixels(desktop.magnifier), theme.RED.getRgb()[:3]).mean(0) + 0.5)
    assert magnifier.to_screen(shown_px) == pytest.approx(np.array([640, 380]), abs=1)


def test_no_magnifier_stays_over_the_screen_when_the_camera_falls_silent(until, monkeypatch):
    monkeypatch.setattr("gazeline.ui.pointer.desktop.SILENCE_MS", 200)
    desktop, feedback = Desktop(application()), blank_feedback()
    desktop.show(replace(feedback, magnifier=Magnifier(feedback.palette.monitor, (600, 400), 3)))
    until(lambda: desktop.shown.face_lost)
    assert not desktop.magnifier.isVisible()
    desktop.close()
