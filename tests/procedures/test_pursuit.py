from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tests.calibration.simulation import DISPLAY, FRAME, Sitter, User
from tests.procedures.eye import Eye

from gazeline.calibration.correction import calibration_of
from gazeline.procedures import runs
from gazeline.procedures.pursuit import Glide, followed_points
from gazeline.procedures.steps import Run
from gazeline.sample import GazeSample
from gazeline.tracker import Tracked, TrackedFace

GLIDE = Glide(((960, 540), (100, 100), (1800, 100), (1800, 1000), (100, 1000), (960, 540)), 9.0)
PLAN = runs.Plan(moving=True, head_step=False)


def face_at(user, point_px):
    return TrackedFace(*user.look(point_px)[:2], GazeSample(frame=0, status="ok"))


@given(st.floats(-2, 12))
def test_the_target_stays_within_its_corners_and_never_jumps(time_s):
    (x_px, y_px), later_px = GLIDE.at(time_s), GLIDE.at(time_s + 0.01)
    assert 100 <= x_px <= 1800 and 100 <= y_px <= 1000
    assert np.hypot(later_px[0] - x_px, later_px[1] - y_px) < 12


@pytest.mark.parametrize("lag_s", [0.0, 0.26, 0.5])
def test_each_look_is_paired_with_where_the_target_was_a_lag_ago(lag_s):
    user, times_s = User(noise_deg=0.3), np.arange(0, 9, 0.15)
    true_px = [GLIDE.at(time_s - lag_s) for time_s in times_s]
    looks = followed_points(GLIDE, [(t, face_at(user, px)) for t, px in zip(times_s, true_px, strict=True)], "both")
    assert np.array([point_px for _, point_px in looks]) == pytest.approx(np.array(true_px), abs=25)


def test_an_eye_that_lags_and_catches_up_is_calibrated_by_the_moving_target():
    user, eye = User(), Eye(np.random.default_rng(0), 42, (960, 540))
    run = Run(runs.calibrate(DISPLAY, PLAN, Sitter().tracker))
    while run.result is None:
        gaze_px = eye.answer(run.scene, 0.1, (960, -60))
        run.feed(Tracked(replace(FRAME, time_s=eye.time_s), (face_at(user, gaze_px),)))
    assert len({shot.point_px for shot in run.result.profile.shots}) > 35
    assert user.errors(calibration_of(run.result.profile))[0] < 65


def test_an_eye_that_does_not_follow_gets_the_still_targets():
    sitter = Sitter(rate_hz=8, aim=lambda scene, _: (960, 540) if scene.glide else scene.target_px)
    outcome = sitter.sit_through(runs.calibrate(DISPLAY, PLAN, sitter.tracker))
    assert len({shot.point_px for shot in outcome.profile.shots}) == 9 + 1
    assert outcome.usable
    assert {scene.stage.names[1] for scene in sitter.scenes if scene.stage.items == 9} == {"Look at 9 dots"}


def error_px_after(mishap, seed):
    """At 10 frames a second. `mishap` gives the gaze and the status from the seconds since the glide was shown."""
    rng = np.random.default_rng(seed)
    user, eye = User(noise_deg=1.2, rng=rng), Eye(rng, 42, (960, 540))
    run, shown_s = Run(runs.calibrate(DISPLAY, PLAN, Sitter().tracker)), 0.0
    while run.result is None:
        gaze_px, status = eye.answer(run.scene, 0.1, (960, -60)), "ok"
        if run.scene.glide:
            gaze_px, status = mishap(shown_s := shown_s + 0.1, gaze_px)
        face = replace(face_at(user, gaze_px), sample=GazeSample(frame=0, status=status))
        run.feed(Tracked(replace(FRAME, time_s=eye.time_s), (face,)))
    user.noise_deg = 0
    return user.errors(calibration_of(run.result.profile))[0]


def sets_off_late(time_s, gaze_px):
    return (960, 540) if time_s < 4.5 else gaze_px, "ok"


def glances_away(time_s, gaze_px):
    return (300, 800) if 4 < time_s < 5 else gaze_px, "ok"


def blinks_often(time_s, gaze_px):
    """The frame on each side of a blink reads as a look down."""
    frame = round(time_s * 10) % 12
    return (gaze_px[0], gaze_px[1] + 500 * (frame < 4)), "blink" if frame in (1, 2) else "ok"


@pytest.mark.parametrize("seed", [1, 2])
@pytest.mark.parametrize("mishap", [sets_off_late, glances_away, blinks_often])
def test_a_lapse_during_the_glide_does_not_spoil_the_calibration(mishap, seed):
    assert error_px_after(mishap, seed) < 50


def test_doubted_looks_at_the_foot_of_the_screen_are_used():
    sitter = Sitter(rate_hz=10, reaction_s=0)
    run = Run(runs.calibrate(DISPLAY, PLAN, sitter.tracker))
    while run.result is None:
        (face,) = (tracked := sitter.answer(run.scene)).faces
        if face.sample.status == "ok" and sitter.point_px and sitter.point_px[1] > 800:
            doubt = replace(face.estimate, uncertainty_deg=13.0)
            face = TrackedFace(face.observation, doubt, replace(face.sample, status="unsure"))
        run.feed(replace(tracked, faces=(face,)))
    assert sum(shot.estimate.uncertainty_deg == 13 for shot in run.result.profile.shots) > 8
    assert calibration_of(run.result.profile).apply(*sitter.user.look((960, 1000))[:2]).readable_deg > 13
