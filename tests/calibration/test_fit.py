from dataclasses import replace

import numpy as np
import pytest
from tests.calibration.simulation import DISPLAY, SEAT_MM, User, screen_at

from gazeline.calibration.fit import fit
from gazeline.calibration.shots import Display, Shot
from gazeline.errors import GazelineError
from gazeline.geometry.angles import angle_between_deg

DEGREE_PX = 43
"""One degree, from the simulated seat."""


@pytest.mark.parametrize(
    "screen",
    [screen_at(), screen_at(0, -150, -15), screen_at(300, 0), screen_at(tilt_deg=12), screen_at(mirrored=True)],
    ids=["camera above", "camera below", "camera beside", "camera tilted", "mirrored picture"],
)
def test_the_point_is_found_wherever_the_camera_is(screen):
    user = User(screen)
    assert user.errors(fit(user.shots(), DISPLAY))[0] < 1.2 * DEGREE_PX


@pytest.mark.parametrize("size_mm", [None, (160, 90), (1600, 900), (0, 0)])
def test_a_missing_or_wrong_screen_size_does_no_harm(size_mm):
    user = User()
    assert user.errors(fit(user.shots(), Display(DISPLAY.size_px, size_mm)))[0] < 1.2 * DEGREE_PX


@pytest.mark.parametrize("head_share", [0, 0.4])
def test_the_point_survives_moving_and_turning_the_head(head_share):
    user = User(head_share=head_share)
    calibration = fit(user.shots(), DISPLAY)
    still_px = user.errors(calibration)[0]
    for shift_mm, turn_deg in ((100, 0, 0), (15, 0)), ((0, -100, 0), (0, 15)), ((0, 0, 100), (-15, 0)):
        moved_px = user.errors(calibration, origin_mm=SEAT_MM + shift_mm, turn_deg=turn_deg)[0]
        assert moved_px < still_px + 0.75 * DEGREE_PX


@pytest.mark.parametrize("count, wrong", [(9, [1, 6]), (16, [0, 5, 15])])
def test_a_fifth_of_the_shots_may_be_aimed_elsewhere(count, wrong):
    user = User()
    shots = user.shots(count)
    for index in wrong:
        elsewhere_px = np.add(shots[index].point_px, (900, 500)) % DISPLAY.size_px
        shots[index] = replace(user.shot(tuple(elsewhere_px)), point_px=shots[index].point_px)
    calibration = fit(shots, DISPLAY)
    assert np.flatnonzero(~calibration.believed).tolist() == wrong
    assert user.errors(calibration)[0] < 1.2 * DEGREE_PX


def test_one_look_into_the_lens_already_helps():
    user = User(gain=(1, 1))
    assert user.errors(fit([user.shot(None)]))[1] < np.hypot(*user.bias_deg) / 2


def test_a_misplaced_screen_is_not_taken_for_the_persons_bias():
    user = User(screen_at(300, 0), bias_deg=(0, 0), gain=(1, 1))
    assert user.errors(fit(user.shots(), DISPLAY))[1] < 1.3


def test_the_lens_tells_the_persons_bias_from_the_screens_place():
    user = User(screen_at(300, 0), bias_deg=(3, -5), gain=(1, 1))
    with_lens, without = (user.errors(fit(user.shots(lens=lens), DISPLAY))[1] for lens in (True, False))
    assert with_lens < 2 < 3 < without


def test_direction_labels_correct_the_gaze_and_give_no_point():
    user = User()
    shots = [Shot(*user.look(shot.point_px)) for shot in user.shots(lens=False)]
    error_px, error_deg = user.errors(fit(shots))
    assert np.isnan(error_px)
    assert error_deg < 1


def test_shots_with_both_labels_get_both_right():
    user = User(screen_at(300, 0))
    shots = [Shot(*user.look(shot.point_px), shot.point_px) for shot in user.shots(lens=False)]
    error_px, error_deg = user.errors(fit(shots, Display(DISPLAY.size_px)))
    assert error_px < 1.3 * DEGREE_PX
    assert error_deg < 1.3


def test_one_eye_can_be_used_alone():
    user = User(squint_deg=15)
    right, both = (user.errors(fit(user.shots(), DISPLAY, eye))[0] for eye in ("right", "both"))
    assert right < 1.2 * DEGREE_PX < both


def test_a_look_beside_the_screen_gives_a_point_beside_it_on_the_ray():
    user = User()
    calibration = fit(user.shots(), DISPLAY)
    observation, estimate, _ = user.look((2400, 500))
    gaze = calibration.apply(observation, estimate)
    assert gaze.screen_px == pytest.approx((2400, 500), abs=2 * DEGREE_PX)
    to_point = calibration.screen.to_camera_mm(np.array(gaze.screen_px)) - observation.origin_mm
    assert angle_between_deg(gaze.direction, to_point) < 1e-6


def test_repeating_frames_makes_the_fit_no_surer():
    user = User()
    shots = user.shots()
    observation, estimate, _ = user.look((100, 100))
    once, often = (fit(shots * times, DISPLAY).apply(observation, estimate).screen_px for times in (1, 20))
    assert often == pytest.approx(once)


def test_no_shots_is_an_error():
    with pytest.raises(GazelineError, match="nothing to calibrate from"):
        fit([])


def test_doubt_is_excused_only_where_doubted_looks_landed_and_the_result_is_still_sure():
    user = User()
    shots = [
        replace(shot, estimate=replace(shot.estimate, uncertainty_deg=20.0)) if shot.point_px[1] > 900 else shot
        for shot in user.shots(lens=False)
    ]
    calibration = fit(shots, DISPLAY)

    def readable_deg(y_px, uncertainty_deg):
        observation, estimate, _ = user.look((960, y_px))
        return calibration.apply(observation, replace(estimate, uncertainty_deg=uncertainty_deg)).readable_deg

    assert readable_deg(1000, 20) > 20
    assert readable_deg(300, 20) < 12, "covered eyes are doubted too, but are not read as a look down"
    assert readable_deg(1000, 300) == 0
