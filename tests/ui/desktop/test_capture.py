"""On the tests' own X display. Keys are pressed there through XTEST."""

import os
from contextlib import closing

import mss
import numpy as np
import pytest
from PySide6.QtWidgets import QWidget
from tests.sources.clips import number_on
from tests.study.simulation import table
from tests.ui.driving import pick, press

from gazeline.recording.sidecar import sidecar_beside
from gazeline.ui.replay.footage import CAMERA_SHARE, Footage

pytestmark = pytest.mark.skipif("xvfb" not in os.environ.get("XAUTHORITY", ""), reason="needs a display of its own")


def strike(*names):
    from Xlib import XK, X, display

    with closing(display.Display()) as server:
        codes = [server.keysym_to_keycode(XK.string_to_keysym(name)) for name in names]
        for kind, order in (X.KeyPress, codes), (X.KeyRelease, codes[::-1]):
            for code in order:
                server.xtest_fake_input(kind, code)
        server.sync()


@pytest.fixture
def window(open_window, webcam, monkeypatch):
    monkeypatch.delenv("XDG_SESSION_TYPE", raising=False)
    webcam.plugged = True
    return open_window()


def test_the_screen_is_recorded_with_a_sign_and_hotkeys_and_replayed_beside_the_camera(window, qtbot, until):
    qtbot.addWidget(program := QWidget(styleSheet="background: rgb(0, 200, 0)"))
    program.setGeometry(window.screen().geometry())
    with qtbot.waitExposed(program):
        program.show()
    pick(window.recorder, "Save a video of the screen too")
    pick(window.recorder, "Save the camera's video too")
    window.recorder.start()
    recording, capture = window.recorder.recording, window.recorder.capture
    assert capture.sign.isVisible() and "Recording the screen" in capture.words.text()
    until(lambda: recording.duration_s > 0.3 and sidecar_beside(recording.path).screen_video)
    strike("F5")
    strike("Control_L", "Shift_L", "F3")
    until(lambda: recording.marker_count)
    strike("Control_L", "Shift_L", "F10")
    until(lambda: not window.host.recording)

    assert [row["label"] for row in table(recording.path.with_suffix(".markers.csv"))] == ["3"]
    with closing(Footage.of(recording.path)) as footage:
        assert footage.recorded.sidecar.screen_video.start_s < footage.end_s and not footage.warnings
        first, later = (footage.picture(time_s, 270) for time_s in footage.frames_s[[0, 1]])
    screen_px = round(first.shape[1] / (1 + CAMERA_SHARE))
    assert first[:, screen_px:].any() and number_on(first[80:190, screen_px:]) != number_on(later[80:190, screen_px:])
    if "PYTEST_XDIST_WORKER" not in os.environ:  # Other workers' windows share the display.
        assert np.median(first[:, :screen_px], (0, 1)) == pytest.approx((0, 200, 0), abs=6)


def test_unless_asked_there_is_no_picture_of_the_screen_and_no_hotkey(window, until):
    press(window, "R")
    recording = window.recorder.recording
    assert not window.recorder.capture
    until(lambda: recording.duration_s)
    press(window, "R")
    assert not list(recording.path.parent.glob("*.mp4"))


def test_a_screen_that_cannot_be_read_stops_the_recording_and_says_why(window, until, monkeypatch):
    def refuse(*_):
        raise mss.ScreenShotError("not allowed")

    monkeypatch.setattr(mss.MSS, "grab", refuse)
    monkeypatch.setattr("gazeline.ui.desktop.capture.KEYS", range(0))
    pick(window.recorder, "Save a video of the screen too")
    press(window, "R")
    until(lambda: "not allowed" in window.view.message.text())
    assert not window.host.recording and not window.recorder.capture


def test_a_hotkey_that_another_program_has_is_named(qapp):
    from gazeline.ui.desktop.x11 import Hotkeys

    with closing(Hotkeys(range(11, 12), print)) as first, closing(Hotkeys(range(11, 13), print)) as second:
        assert (first.refused, second.refused) == ([], [11])
