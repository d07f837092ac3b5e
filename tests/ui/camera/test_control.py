import numpy as np
import pytest
from PySide6.QtGui import QGuiApplication, QScreen
from tests.lens.boards import FOCAL_PX, hold_up, usual_tour
from tests.ui.driving import entries, pick, pixels, unnamed_controls, unreachable_controls

from gazeline.ui.window import SMALLEST_SIZE


@pytest.fixture
def window(open_window, webcam):
    webcam.plugged = True
    return open_window()


def test_the_check_reports_on_the_camera_that_is_playing(window, webcam, face, until, monkeypatch):
    monkeypatch.setattr("gazeline.checkup.DURATION_S", 1.5)
    webcam.picture = lambda number: face
    until(lambda: window.view.tracked.faces)
    pick(window.camera.menu, "Check the camera…")
    until(window.camera.dialog.copy.isEnabled)
    window.camera.dialog.copy.click()
    text = QGuiApplication.clipboard().text()
    assert "Desk camera" in text and "between the eyes" in text and "runs on the CPU" in text


def test_the_check_says_why_a_camera_does_not_open(open_window, until):
    window = open_window("0", wait=False)
    pick(window.camera.menu, "Check the camera…")
    until(lambda: "there is no camera 0" in window.camera.dialog.report.toPlainText())
    assert not entries(window.camera.menu)["Measure the lens…"].isEnabled()


@pytest.mark.parametrize("entry", ["Check the camera…", "Measure the lens…"])
def test_a_dialog_fits_a_small_screen_and_works_from_the_keyboard(window, entry, monkeypatch):
    monkeypatch.setattr(QScreen, "availableSize", lambda _: SMALLEST_SIZE)
    pick(window.camera.menu, entry)
    dialog = window.camera.dialog
    assert dialog.size().boundedTo(SMALLEST_SIZE) == dialog.size()
    assert unnamed_controls(dialog) == unreachable_controls(dialog) == []


def test_a_shuttered_camera_is_not_blamed_on_the_user(window, webcam, until):
    webcam.picture = lambda number: np.zeros((64, 96, 3), np.uint8)
    until(lambda: "shutter" in window.view.hint.text())


def test_the_lens_is_measured_part_by_part_and_used_until_it_is_forgotten(window, webcam, until, monkeypatch):
    # Searching the boards for a face would take most of the test's time.
    monkeypatch.setattr(window.host.tracker, "track", lambda frame: window.host.tracker.from_observations(frame, []))
    webcam.picture = lambda number: usual_tour()[0]
    until(lambda: window.view.tracked.frame.image is usual_tour()[0])
    pick(window.camera.menu, "Measure the lens…")
    dialog = window.camera.dialog
    until(lambda: dialog.picture.progress.views == 1)
    shown = pixels(dialog.picture)
    height, width = shown.shape[:2]
    # The board is at the camera's top left, which a mirror shows at the right.
    assert shown[height // 6, width // 4].max() < 60 < shown[height // 30, width * 3 // 4].max()
    assert "top left" in dialog.advice.text()

    hold_up(webcam, monkeypatch)
    for views in range(2, 13):
        until(lambda views=views: not window.camera.dialog or dialog.picture.progress.views >= views)
    until(lambda: window.view.tracked and not window.view.tracked.frame.camera.assumed)
    assert window.view.tracked.frame.camera.matrix[0, 0] == pytest.approx(FOCAL_PX, rel=0.01)
    pick(window.camera.menu, "Forget the measured lens")
    until(lambda: window.view.tracked and window.view.tracked.frame.camera.assumed)
