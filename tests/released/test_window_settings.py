"""The window starts as version 0.1.0 left it."""

import shutil
from dataclasses import replace

import cv2
import pytest
from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QFileDialog
from tests.ui.conftest import open_window, until, webcam  # noqa: F401

import gazeline


@pytest.fixture(autouse=True)
def settings_file(released, home, monkeypatch):
    shutil.copy(released / "window.ini", home)
    shutil.copy(released / "frames/camera.yaml", released / "lens.yaml")
    (released / "gazeline/profiles").mkdir(parents=True)
    shutil.copy(released / "desk.gazeline", released / "gazeline/profiles")
    # The window's fixture would put a folder of its own in place of the stored one.
    store = QSettings.setValue
    monkeypatch.setattr(QSettings, "setValue", lambda *call: call[1] == "record/folder" or store(*call))


def test_every_key_takes_effect(released, open_window, webcam, until, monkeypatch):  # noqa: F811
    face = cv2.rotate(cv2.imread(str(released / "frames/p1/0.jpg")), cv2.ROTATE_180)
    webcam.plugged, webcam.picture = True, lambda _: face
    window = open_window()

    assert window.sources.name == "Desk camera"
    mode = gazeline.SourceSettings(size_px=(1280, 720), rate_hz=60, exposure_ms=8, rotation_deg=180)
    assert window.sources.settings == replace(mode, camera_file=released / "lens.yaml")
    assert window.size().toTuple() == (1000, 700)
    assert window.view.head_axes.isChecked()
    assert window.view.mesh.isChecked()
    assert not window.view.mirror.isChecked()
    assert window.panel.smoothing.value() == 35
    assert window.recorder.folder() == released / "Recordings"
    until(lambda: window.host.tracker.profile and window.host.tracker.profile.name == "desk")

    window.tracking.recall_model()
    assert str(window.host.tracker.model_choice) == str(released / "run")

    started_in = []
    video = str(released / "recording/sitting.mp4")
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *call: started_in.append(call[2]) or (video, ""))
    window.sources.open_action.trigger()
    assert started_in == [(released / "Videos").as_posix()]
    until(window.view.mirror.isChecked)
