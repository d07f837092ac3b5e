from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from tests.calibration.simulation import FRAME, Sitter, User, profile_of, screen_at
from tests.ui.driving import entries, pick, press

from gazeline.calibration import store
from gazeline.calibration.camera_identity import CameraIdentity
from gazeline.procedures.runs import Plan
from gazeline.sample import GazeSample
from gazeline.tracker import Tracked, TrackedFace
from gazeline.ui.calibration import dialog as dialog_module
from gazeline.ui.calibration.forms import CollectForm, PlanForm
from gazeline.ui.calibration.monitors import display_of


class Desk:
    """A saved profile in use, and its user before the screen."""

    def __init__(self, start, qtbot):
        self._qtbot, self.monitor = qtbot, QGuiApplication.primaryScreen()
        self.display = display_of(self.monitor)
        width, height = self.display.size_px
        self.sitter = Sitter(User(screen_at(0, 240 * height / width + 15, size_px=(width, height))), rate_hz=8)
        self.host, self.control, self.said = start(self.sitter.tracker)
        self.path = store.named_path("desk")
        camera = CameraIdentity.of(FRAME, "Desk camera")
        self.control.profiles.keep(profile_of(self.sitter.user, self.path, display=self.display, camera=camera))
        self.saved = self.path.read_bytes()

    def calibrate(self):
        return self.control.calibrate(Plan(self.path, 5, head_step=False), self.monitor, replace=True)

    def sit(self, until=lambda dialog: dialog.outcome):
        dialog = self.control.dialog
        dialog.grab()
        while self.control.dialog and not until(dialog):
            assert self.sitter.time_s < 200
            self.host.tracked.emit(self.sitter.answer(dialog.scene))

    def look(self, x_share, y_share):
        self.sitter.time_s += 1
        width, height = self.display.size_px
        sample = GazeSample(
            frame=0, time_s=self.sitter.time_s, status="ok", screen_width_px=width, screen_height_px=height
        )
        sample = sample.looking(np.array([0, 0, -1.0]), (x_share * width, y_share * height))
        self.host.drawn.emit(Tracked(FRAME, (TrackedFace(None, None, sample),)))


@pytest.fixture
def desk(start, qtbot):
    return Desk(start, qtbot)


@pytest.mark.parametrize("when", [lambda dialog: dialog.scene.kind == "lens", lambda dialog: dialog.outcome])
def test_escape_leaves_the_old_profile(desk, when):
    before, dialog = desk.host.tracker.profile, desk.calibrate()
    desk.sit(when)
    press(dialog, "Escape")
    assert desk.control.dialog is None
    assert desk.host.tracker.profile is before
    assert desk.path.read_bytes() == desk.saved


def test_r_starts_again_and_no_answer_accepts(desk, qtbot, monkeypatch):
    monkeypatch.setattr(dialog_module, "VERDICT_MS", 10)
    dialog = desk.calibrate()
    desk.sit()
    press(dialog, "R")
    assert dialog.scene.kind == "position"
    desk.sit()
    qtbot.waitUntil(lambda: desk.control.dialog is None)
    assert store.load_profile("desk").validation.targets == 4


def test_a_poor_result_is_tried_once_more_and_never_accepted_by_itself(desk, qtbot, monkeypatch):
    monkeypatch.setattr(dialog_module, "VERDICT_MS", 10)
    monkeypatch.setattr("gazeline.procedures.runs.USABLE_DEG", 0)
    dialog = desk.calibrate()
    desk.sit()
    qtbot.waitUntil(lambda: dialog.outcome is None)
    desk.sit()
    qtbot.waitUntil(lambda: desk.control.dialog is None)
    assert "too poor" in desk.said[-1]
    assert desk.path.read_bytes() == desk.saved


def test_a_camera_that_stops_ends_the_dialog(desk, qtbot, monkeypatch):
    monkeypatch.setattr(dialog_module, "SILENCE_MS", 10)
    desk.calibrate()
    qtbot.waitUntil(lambda: desk.control.dialog is None)
    assert "no pictures" in desk.said[-1]


def test_validation_alone_and_drift_are_saved(desk):
    pick(desk.control.menu, "Validate")
    desk.sit()
    press(desk.control.dialog, "Return")
    pick(desk.control.menu, "Correct drift")
    desk.sit()
    loaded = store.load_profile("desk")
    assert loaded.validation.accuracy_deg < 1
    assert loaded.drift


def test_a_guest_saves_nothing_and_the_owner_is_back_at_the_next_start(desk, start, home):
    pick(desk.control.menu, "Start a guest")
    desk.sit()
    pick(desk.control.menu, "Correct drift")
    desk.sit()
    assert desk.host.tracker.profile.name == "Guest"
    assert [path.read_bytes() for path in (home / "profiles").iterdir()] == [desk.saved]
    assert start(Sitter().tracker)[0].tracker.profile.name == "desk"


def test_profiles_are_switched_renamed_and_deleted(desk):
    profiles = desk.control.profiles
    pick(profiles.menu, "None")
    assert desk.host.tracker.profile is None
    pick(profiles.menu, "desk")
    profiles.rename(desk.path, "R&D")
    assert desk.host.tracker.profile.name == "R&D"
    assert entries(profiles.menu)["RD"].isChecked()
    profiles.delete(store.named_path("R&D"))
    assert (desk.host.tracker.profile, store.profile_names()) == (None, [])


def test_a_damaged_last_profile_is_reported_at_start(desk, start):
    desk.path.write_bytes(b"oops")
    host, _, said = start(Sitter().tracker)
    assert host.tracker.profile is None
    assert "damaged" in said[0]


def test_another_camera_is_pointed_out(desk):
    desk.host.tracker.camera_name = "Laptop camera"
    desk.host.tracked.emit(desk.host.tracker.from_observations(FRAME, []))
    assert "Desk camera, not Laptop camera" in desk.said[-1]


def test_what_needs_a_camera_or_a_profile_says_so(desk):
    desk.control.profiles.use(replace(desk.host.tracker.profile, display=replace(desk.display, name="projector")))
    pick(desk.control.menu, "Gaze bubble")
    assert "projector" in desk.said[-1]
    desk.host.has_camera = False
    desk.control.calibrate_action.trigger()
    assert "live camera" in desk.said[-1]


def test_the_bubble_follows_the_gaze_and_takes_no_clicks(desk):
    pick(desk.control.menu, "Gaze bubble")
    bubble, area = desk.control.bubbles.bubble, desk.monitor.geometry()
    desk.look(0.25, 0.5)
    centre = bubble.geometry().center()
    assert (centre.x(), centre.y()) == pytest.approx((area.width() / 4, area.height() / 2), abs=1)
    assert bubble.isVisible()
    assert bubble.windowFlags() & Qt.WindowType.WindowTransparentForInput
    desk.look(2, 0.5)
    assert not bubble.isVisible()


def test_on_wayland_the_bubble_says_why_it_cannot_be(desk, monkeypatch):
    monkeypatch.setattr("gazeline.ui.calibration.bubble.on_wayland", lambda: True)
    pick(desk.control.menu, "Gaze bubble")
    assert "Wayland" in desk.said[-1]
    assert not desk.control.bubble_action.isChecked()


def test_a_new_profile_cannot_take_anothers_name(desk):
    form = PlanForm(None, None)
    form.name.setText("DESK")
    form.accept()
    assert "already a profile desk" in form.fault.text()
    form.name.setText("sofa")
    form.accept()
    assert form.result()
    assert form.plan() == Plan(store.named_path("sofa"))


def test_collecting_refuses_measurements_of_another_shape_than_the_monitor(desk):
    form = CollectForm(None)
    form.measured[1].setValue(form.measured[1].value() * 1.2)
    form.accept()
    assert "Measure again" in form.fault.text()
