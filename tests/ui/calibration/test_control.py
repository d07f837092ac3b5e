from dataclasses import replace
from unittest import mock

import numpy as np
import pytest
from PySide6.QtCore import Qt
from tests.calibration.simulation import FRAME, Sitter
from tests.ui.driving import controls, entries, pick, pixels, places_of, press, unnamed_controls, unreachable_controls

from gazeline.calibration import store
from gazeline.calibration.correction import calibration_of
from gazeline.errors import GazelineError
from gazeline.live.live import Result
from gazeline.procedures.runs import Plan
from gazeline.procedures.steps import Scene
from gazeline.ui import theme
from gazeline.ui.calibration import dialog as dialog_module
from gazeline.ui.calibration.forms import CollectForm, PlanForm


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
    assert form.plan() == Plan(store.named_path("sofa"), moving=True)


def test_collecting_refuses_measurements_of_another_shape_than_the_monitor(desk):
    form = CollectForm(None)
    form.measured[1].setValue(form.measured[1].value() * 1.2)
    form.accept()
    assert "Measure again" in form.fault.text()


def test_c_then_enter_makes_a_new_profile_and_leaves_the_one_in_use(desk, monkeypatch):
    monkeypatch.setattr(
        PlanForm, "exec", lambda form: form.targets.setCurrentText("5 still dots") or form.accept() or form.result()
    )
    desk.control.calibrate_action.trigger()
    desk.sit()
    press(desk.control.dialog, "Return")
    assert (desk.host.tracker.profile.name, store.profile_names()) == ("Profile 1", ["desk", "Profile 1"])
    assert desk.path.read_bytes() == desk.saved


def test_a_profile_is_replaced_only_when_asked_and_can_be_brought_back(desk):
    with pytest.raises(GazelineError, match="desk"):
        desk.control.calibrate(Plan(desk.path), desk.monitor)
    desk.calibrate()
    desk.sit()
    press(desk.control.dialog, "Return")
    assert desk.host.tracker.profile.validation
    pick(desk.control.profiles.menu, "Bring back the earlier", "desk")
    assert desk.path.read_bytes() == desk.saved
    assert desk.host.tracker.profile.validation is None


def test_leave_to_replace_one_profile_is_none_to_replace_another(desk):
    form = PlanForm(None, desk.host.tracker.profile)
    assert form.replace.isChecked()
    form.name.setText("sofa")
    assert not form.replace.isChecked()


@pytest.mark.parametrize("face_id, name", [(0, "desk"), (1, "Profile 1")])
def test_without_hands_only_its_own_user_recalibrates_a_profile(desk, monkeypatch, face_id, name):
    desk.stay(0.3)
    desk.stay(2.5 * face_id, None)
    desk.stay(0.3, face_id)
    desk.host.live.newest = Result(desk.tracked, desk.tracked, 0.0)
    monkeypatch.setattr(desk.control, "calibrate", lambda plan, *_, **__: plan.path.stem)
    assert desk.control.calibrate_hands_free() == name


def test_the_verdict_shows_the_gaze_at_once_and_works_from_the_keyboard(desk):
    before, dialog = desk.host.tracker.profile, desk.calibrate()
    desk.sit()
    assert dialog.accessibleDescription().startswith("Good")
    desk.sitter.point_px, desk.sitter.time_s = tuple(np.multiply(desk.display.size_px, (0.9, 0.5))), 32.0
    with mock.patch("gazeline.ui.calibration.trail.now_s", lambda: 0.0):
        desk.host.tracked.emit(desk.sitter.answer(Scene("position")))
        ring_px = places_of(pixels(dialog), theme.BLUE.getRgb()[:3])
    assert np.median(ring_px[ring_px[:, 1] > dialog.height() / 5], 0) == pytest.approx(desk.sitter.point_px, abs=80)
    assert len(controls(dialog)) == 3
    assert unnamed_controls(dialog) == unreachable_controls(dialog) == []
    press(dialog.buttons[2], "Return")
    assert (desk.control.dialog, desk.host.tracker.profile) == (None, before)


@pytest.mark.parametrize("make", [lambda: PlanForm(None, None), lambda: CollectForm(None)])
def test_the_forms_name_their_controls_and_tab_reaches_them(desk, make):
    (form := make()).show()
    assert unnamed_controls(form) == unreachable_controls(form) == []
    assert form.width() <= 683 and form.height() <= 384, "1366×768 at 200%"
    form.close()


def test_a_guest_needs_no_stored_profile(desk):
    desk.control.profiles.switch(None)
    desk.control.start_guest()
    desk.sit()
    assert desk.sitter.user.errors(calibration_of(desk.host.tracker.profile))[0] < 70
    assert store.profile_names() == ["desk"]


def test_the_bubble_is_hidden_over_a_stimulus(desk):
    pick(desk.control.menu, "Gaze bubble")
    desk.look(0.25, 0.5)
    bubble = desk.control.bubbles.bubble
    desk.host.set_stimulus(desk, True)
    desk.look(0.5, 0.5)
    assert (bubble.isVisible(), desk.control.bubbles.bubble) == (False, None)
    desk.host.set_stimulus(desk, False)
    desk.look(0.5, 0.5)
    assert desk.control.bubbles.bubble.isVisible()


def test_the_bubbles_size_colour_and_trail_are_remembered(desk, start):
    for choice in (["Size", "Large"], ["Colour", "Red"], ["Trail"]):
        pick(desk.control.menu, "Bubble style", *choice)
    pick(desk.control.menu, "Gaze bubble")
    desk.control.close()
    desk.host, control, _ = start(Sitter().tracker)
    for step in range(13):
        desk.look(0.05 + 0.07 * step, 0.5)
    bubble = control.bubbles.bubble
    assert (bubble.isVisible(), bubble.width()) == (True, 160)
    assert len(places_of(pixels(bubble), theme.RED.getRgb()[:3])) > 500
    assert all(bead.isVisible() for bead in bubble.beads[1:])
    assert (np.diff([bead.x() for bead in bubble.beads]) < 0).all()


def test_a_moving_target_is_drawn_where_it_is_now_and_not_where_it_was_at_the_last_frame(desk, monkeypatch):
    dialog = desk.control.calibrate(Plan(moving=True), desk.monitor)
    desk.sit(lambda dialog: dialog.scene.glide and dialog.scene.progress > 0.2)
    monkeypatch.setattr("gazeline.ui.calibration.target.now_s", lambda: desk.sitter.time_s + 0.2)
    glide = dialog.scene.glide
    drawn_px = places_of(pixels(dialog), theme.ACCENT.getRgb()[:3]).mean(0)
    assert drawn_px == pytest.approx(glide.at(dialog.scene.progress * glide.duration_s + 0.2), abs=2)
    assert np.linalg.norm(drawn_px - dialog.scene.target_px) > 20
