from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from tests.calibration.simulation import DISPLAY, FRAME, Sitter, User, profile_of

from gazeline.calibration.correction import calibration_of
from gazeline.errors import GazelineError
from gazeline.procedures import runs
from gazeline.procedures.runs import Plan
from gazeline.procedures.steps import Run
from gazeline.tracker import Tracked

SECOND_PX = tuple(np.multiply(runs.grid(9)[1], DISPLAY.size_px))


def calibrated(sitter, skip=lambda scene: False, **plan):
    return sitter.sit_through(runs.calibrate(DISPLAY, Plan(Path("desk"), **plan), sitter.tracker), skip)


def fitted_points(outcome):
    return {shot.point_px for shot in outcome.profile.shots}


@pytest.mark.parametrize("targets, rate_hz", [(5, 15), (9, 30), (16, 6)])
def test_a_run_needs_no_hands_and_is_measured_on_other_targets(targets, rate_hz):
    sitter = Sitter(rate_hz=rate_hz)
    outcome = calibrated(sitter, targets=targets)
    assert len(fitted_points(outcome) | {(960, 540)}) == targets + 1 + (targets == 16)
    assert None in fitted_points(outcome)
    assert len(outcome.results) == 4
    assert not fitted_points(outcome) & {tuple(result.target_px) for result in outcome.results}
    assert outcome.usable
    assert sitter.user.errors(calibration_of(outcome.profile))[0] < 50


def test_nine_targets_and_the_lens_take_under_fifteen_seconds_of_frames():
    sitter = Sitter(rate_hz=30)
    run = Run(runs.calibrate(DISPLAY, Plan(Path("desk")), sitter.tracker))
    while run.scene.kind != "head":
        run.feed(sitter.answer(run.scene))
    assert sitter.time_s < 15


def test_blinks_glances_and_slow_eyes_stay_out_of_the_fit():
    def aim(scene, visit_s):
        return (0, 3000) if scene.kind == "target" and 1.2 < visit_s < 1.35 else scene.target_px

    outcome = calibrated(Sitter(reaction_s=1.1, aim=aim))
    assert calibration_of(outcome.profile).believed.all()


def test_a_target_that_was_steadily_not_looked_at_is_shown_again():
    def aim(scene, visit_s):
        return (100, 1000) if scene.target_px == SECOND_PX and shown() == 1 else scene.target_px

    def shown():
        return sum(scene.target_px == SECOND_PX for scene in sitter.scenes)

    sitter = Sitter(aim=aim)
    assert calibration_of(calibrated(sitter).profile).believed.all()
    assert shown() == 2


def test_a_failed_target_is_tried_twice_more_and_then_skipped():
    away_s = []
    sitter = Sitter(reaction_s=0)
    sitter.aim = lambda scene, _: away_s.append(1 / 15) or "away" if scene.target_px == SECOND_PX else scene.target_px
    outcome = calibrated(sitter)
    assert sum(away_s) == pytest.approx(3 * 2.6, abs=0.4)
    assert SECOND_PX not in fitted_points(outcome)
    assert outcome.usable


def test_a_key_skips_the_head_step():
    outcome = calibrated(Sitter(), skip=lambda scene: scene.kind == "head")
    assert len(outcome.profile.shots) <= 10 * runs.SHOTS_PER_TARGET < len(calibrated(Sitter()).profile.shots)


def test_it_gives_up_when_the_user_leaves():
    with pytest.raises(GazelineError, match="came to rest on only"):
        calibrated(Sitter(aim=lambda scene, visit_s: "away"))


def test_it_gives_up_when_nobody_comes():
    sitter = Sitter()
    sitter.point_px = "away"
    with pytest.raises(GazelineError, match="no face came"):
        calibrated(sitter)


def test_someone_who_cannot_sit_well_is_not_kept_waiting():
    sitter = Sitter()
    sitter.origin_mm = np.array([0, 40, 1100.0])
    assert calibrated(sitter).results
    assert "Too far. Move closer." in [scene.text for scene in sitter.scenes]


def test_stills_are_refused():
    with pytest.raises(GazelineError, match="needs a camera"):
        Run(runs.validate(DISPLAY, profile_of(), None)).feed(Tracked(FRAME, ()))


def test_validation_reports_a_known_offset_and_noise():
    profile = profile_of(User(bias_deg=(0, 0), gain=(1, 1), noise_deg=0))
    sitter = Sitter(User(bias_deg=(3, 0), gain=(1, 1), noise_deg=0.4), rate_hz=60)
    found = sitter.sit_through(runs.validate(DISPLAY, profile, sitter.tracker)).profile.validation
    assert found.accuracy_deg == pytest.approx(3, abs=0.3)
    assert found.accuracy_px == pytest.approx(3 * 44, rel=0.15)
    assert found.precision_deg == pytest.approx(2 * 0.4, rel=0.2)


def test_one_target_corrects_drift():
    profile, sitter = profile_of(), Sitter(User(bias_deg=(-1, -1)))
    corrected = sitter.sit_through(runs.correct_drift(DISPLAY, profile, sitter.tracker)).profile
    assert sitter.user.errors(calibration_of(corrected))[0] < 55 < 150 < sitter.user.errors(calibration_of(profile))[0]


def test_a_look_elsewhere_is_not_taken_for_drift():
    sitter = Sitter(aim=lambda scene, visit_s: (0, 0))
    with pytest.raises(GazelineError, match="too far"):
        sitter.sit_through(runs.correct_drift(DISPLAY, profile_of(), sitter.tracker))


def test_a_guest_keeps_the_screen_and_has_no_file():
    host, sitter = profile_of(path=Path("desk")), Sitter(User(bias_deg=(-3, 2), gain=(1.05, 0.95)))
    guest = sitter.sit_through(runs.welcome_guest(DISPLAY, host, sitter.tracker)).profile
    assert calibration_of(guest).screen is guest.borrowed_screen
    np.testing.assert_equal(vars(guest.borrowed_screen), vars(calibration_of(host).screen))
    assert guest.path is None
    assert sitter.user.errors(calibration_of(guest))[0] < 55 < 200 < sitter.user.errors(calibration_of(host))[0]


def test_a_guest_who_does_not_follow_the_dots_gets_no_calibration():
    sitter = Sitter(rate_hz=8, aim=lambda scene, _: (960, 540))
    with pytest.raises(GazelineError, match="did not follow"):
        sitter.sit_through(runs.welcome_guest(DISPLAY, None, sitter.tracker))


@pytest.mark.parametrize("moving", [False, True])
def test_a_camera_that_lights_every_other_frame_will_do(moving):
    sitter = Sitter(rate_hz=30, reaction_s=0)
    run = Run(runs.calibrate(DISPLAY, Plan(moving=moving), sitter.tracker))
    while run.result is None:
        tracked = sitter.answer(run.scene)
        run.feed(replace(tracked, faces=()) if round(sitter.time_s * 30) % 2 else tracked)
    assert run.result.usable
    assert sitter.time_s < 30
    assert len(run.result.profile.shots) > 10 * runs.SHOTS_PER_TARGET + 10
