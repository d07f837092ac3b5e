import sys
import threading

import cv2
import numpy as np
from tests.sources.clips import card
from tests.ui.driving import entries, pick, shown_picture

from gazeline.geometry.camera import Camera
from gazeline.sources import CameraChoice, SourceSettings, realsense
from gazeline.sources.camera_file import write_camera
from gazeline.ui.view import NO_FACE


def test_with_no_camera_the_marked_demo_loops_until_one_is_plugged_in(open_window, webcam, until):
    window = open_window()
    assert window.view.demo_sign.isVisible() and "no camera" in window.view.demo_sign.text()
    indices = []
    window.host.tracked.connect(lambda tracked: indices.append(tracked.frame.index))
    window.host.live.seek(window.player.source.duration_s - 0.3)
    until(lambda: (np.diff(indices) < 0).any())

    webcam.plugged = True
    until(lambda: window.host.has_camera and window.view.tracked)
    assert window.windowTitle() == "Desk camera – Gazeline"
    assert not window.view.demo_sign.isVisible()
    blue, _, red = shown_picture(window)[5, 5]
    assert blue > red, "a camera is shown mirrored"


def test_a_missing_busy_or_unplugged_camera_is_explained_and_comes_back(open_window, webcam, until, face, monkeypatch):
    monkeypatch.setattr("gazeline.sources.webcam.STALL_S", 0.5)
    window = open_window("0", wait=False)
    details = window.view.detail
    until(lambda: details.text().startswith("There is no camera 0"))
    webcam.busy = webcam.plugged = True
    if sys.platform == "linux":
        monkeypatch.setattr("os.access", lambda *_: False)
        until(lambda: details.text().startswith("Permission to use Desk camera was denied"))
        monkeypatch.setattr("os.access", lambda *_: True)
    until(lambda: "Close other programs" in details.text())
    webcam.busy = False
    until(lambda: window.view.hint.text() == NO_FACE)
    assert not details.isVisible()
    webcam.picture = lambda number: face
    until(lambda: not window.view.hint.isVisible())

    webcam.plugged = False
    until(details.isVisible)
    assert window.view.title.text() == "Waiting for the camera"
    webcam.plugged = True
    until(lambda: window.view.tracked and window.view.tracked.faces)


def test_a_cameras_mode_is_asked_for_and_remembered_unless_overridden(open_window, webcam, until):
    webcam.plugged = True
    window = open_window()
    for choice in ("Size", "640 × 480"), ("Frame rate", "60 a second"), ("Exposure", "8 ms"), ("Rotation", "180°"):
        pick(window.sources, *choice)
    until(lambda: window.view.tracked and (window.view.tracked.frame.image[-1, -1] == card(0)[0, 0]).all())
    assert (webcam.asked[cv2.CAP_PROP_FRAME_WIDTH], webcam.asked[cv2.CAP_PROP_FPS]) == (640, 60)
    assert cv2.CAP_PROP_EXPOSURE in webcam.asked
    assert entries(entries(window.sources)["Size"].menu())["640 × 480"].isChecked()
    window.close()

    again = open_window(None, SourceSettings(rate_hz=24))
    assert again.sources.settings == SourceSettings(None, (640, 480), 24, 8, 180)


def test_a_camera_file_takes_away_the_note_about_estimates(open_window, portrait, choose_file, tmp_path, until):
    window = open_window(portrait)
    until(window.status_line.estimate.text)
    choose_file(portrait)
    pick(window.sources, "Lens", "From a camera file…")
    assert portrait.name in window.view.message.text() and window.sources.settings.camera_file is None

    write_camera(tmp_path / "camera.yaml", Camera.centred(940, 480, 700))
    choose_file(tmp_path / "camera.yaml")
    pick(window.sources, "Lens", "From a camera file…")
    until(lambda: window.panel.values["Distance"].text()[:1].isdigit())
    assert not window.status_line.estimate.text()


def test_the_last_camera_is_found_by_name_when_numbers_change(open_window, monkeypatch, until):
    listed = [CameraChoice("1", "Lid"), CameraChoice("2", "Desk")]
    monkeypatch.setattr("gazeline.sources.webcam.list_webcams", lambda: listed)
    window = open_window(wait=False)
    assert window.player.spec == "1"
    pick(window.sources, "Desk")
    listed[1] = CameraChoice("4", "Desk")
    until(lambda: window.player.spec == "4")
    window.close()

    listed[1] = CameraChoice("3", "Desk")
    assert open_window(wait=False).player.spec == "3"


def test_a_realsense_is_listed_with_the_webcams(open_window, webcam, portrait, monkeypatch):
    webcam.plugged = True
    monkeypatch.setattr(realsense, "list_realsenses", lambda: [CameraChoice("realsense:42", "RealSense D435 42")])
    window = open_window(portrait)
    entries(window.sources)
    assert list(entries(window.sources))[:3] == [
        "RealSense D435 42",
        "Desk camera",
        "Open video, picture or recording…",
    ]


def test_200_source_switches_leave_one_source_open(open_window, webcam, numbered_clip, tmp_path, qtbot, until):
    webcam.plugged, webcam.period_s = True, 0.002
    cv2.imwrite(str(tmp_path / "card.png"), card(3))
    window = open_window(numbered_clip)
    threads = threading.active_count()
    specs = ["0", numbered_clip, tmp_path / "missing.mp4", tmp_path / "card.png"]
    for wait_ms, spec in zip(np.random.default_rng(0).integers(12, size=200).tolist(), specs * 50, strict=True):
        window.sources.open(spec)
        qtbot.wait(wait_ms)
    until(lambda: window.view.tracked and window.view.tracked.frame.file == "card.png")
    until(lambda: webcam.held == 0 and threading.active_count() == threads)
    assert window.windowTitle() == "card.png – Gazeline"


def test_it_quits_while_a_camera_hangs(open_window, webcam):
    webcam.plugged = True
    window = open_window()
    webcam.flowing.clear()
    try:
        assert window.close()
        assert "gazeline-loop" not in [thread.name for thread in threading.enumerate()]
    finally:
        webcam.flowing.set()
