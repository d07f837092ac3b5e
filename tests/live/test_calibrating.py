import pytest
from tests.calibration.simulation import DISPLAY, Sitter, profile_of
from tests.live.simulated_camera import SimulatedCamera

import gazeline
from gazeline.calibration import store
from gazeline.calibration.correction import calibration_of
from gazeline.live import calibrating

QUICK = {"targets": 5, "head_step": False, "size_mm": DISPLAY.size_mm}


@pytest.fixture
def camera(monkeypatch):
    return SimulatedCamera(monkeypatch)


@pytest.fixture
def live(camera):
    with gazeline.Live(0) as live:
        yield live


def error_deg(camera, profile):
    return camera.sitter.user.errors(calibration_of(profile))[1]


def test_a_program_calibrates_and_the_profile_is_used_and_saved(live, camera):
    outcome = live.calibrate(camera.show, DISPLAY.size_px, "Ada", **QUICK)
    assert outcome.usable and live.profile is outcome.profile
    assert error_deg(camera, gazeline.load_profile("Ada")) < 1.5


def test_a_profile_without_a_name_is_used_and_stored_nowhere(live, camera, home, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert live.calibrate(camera.show, DISPLAY.size_px, **QUICK).profile is live.profile
    assert not [*home.rglob("*.*"), *tmp_path.iterdir()]


def test_validating_measures_drift_and_correcting_removes_it(live, camera):
    live.profile = profile_of(camera.sitter.user)
    camera.sitter.user.bias_deg = (5.0, -4.0)
    assert live.validate(camera.show).profile.validation.accuracy_deg == pytest.approx(3.2, abs=1)
    live.correct_drift(camera.show)
    assert live.validate(camera.show).profile.validation.accuracy_deg < 1.5


def test_someone_who_ignores_the_targets_gets_no_profile(monkeypatch):
    camera = SimulatedCamera(monkeypatch, Sitter(aim=lambda scene, visit_s: "away"))
    with gazeline.Live(0) as live, pytest.raises(gazeline.GazelineError, match="nothing was changed"):
        live.calibrate(camera.show, DISPLAY.size_px, "Ada", **QUICK)
    assert (live.profile, store.profile_names()) == (None, [])


def test_another_persons_profile_is_refused_before_anything_is_shown(live):
    store.save_profile(profile_of(path=store.named_path("anna")))
    with pytest.raises(gazeline.GazelineError, match="replace"):
        live.calibrate(pytest.fail, DISPLAY.size_px, "Anna")


def test_a_camera_that_falls_silent_ends_the_run(live, monkeypatch):
    monkeypatch.setattr(calibrating, "SILENCE_S", 0.01)
    with pytest.raises(gazeline.GazelineError, match="no pictures"):
        live.calibrate(lambda scene: None, DISPLAY.size_px)


def test_a_file_and_a_missing_profile_are_refused(demo_clip):
    with gazeline.Live(demo_clip) as live:
        with pytest.raises(gazeline.GazelineError, match="live camera"):
            live.calibrate(pytest.fail, DISPLAY.size_px)
        with pytest.raises(gazeline.GazelineError, match="calibrate first"):
            live.validate(pytest.fail)
