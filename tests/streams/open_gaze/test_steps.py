import numpy as np
import pytest
from tests.calibration.simulation import DISPLAY, Sitter

from gazeline.calibration.correction import calibration_of
from gazeline.errors import GazelineError
from gazeline.streams.open_gaze import steps
from gazeline.streams.open_gaze.calibration import DEFAULT_POINTS, CalibrationRequest

POINTS = ((0.5, 0.5), (0.1, 0.1), (0.9, 0.1), (0.9, 0.9), (0.1, 0.9))


def calibrated(sitter, request):
    """The answer, and each target that the client was told of, with when."""
    told = []
    step = steps.calibrate(DISPLAY, request, sitter.tracker, lambda point: told.append((point, sitter.time_s)))
    return sitter.sit_through(step), told


def test_a_user_who_sees_only_the_clients_own_targets_is_calibrated():
    # As PsychoPy draws them: nothing during the delay, and each a little later than the clock says.
    def aim(scene, visit_s):
        number = int((sitter.time_s - 0.75 - 0.25) // 2.3)
        return tuple(np.multiply(POINTS[number], DISPLAY.size_px)) if number >= 0 else (300, 500)

    sitter = Sitter(reaction_s=0, aim=aim)
    answer, told = calibrated(sitter, CalibrationRequest(POINTS, 0.75, 1.5))
    assert [point for point, _ in told] == [target for target, _ in answer.result.looks] == list(POINTS)
    assert [time_s for _, time_s in told] == pytest.approx([0, 2.25, 4.5, 6.75, 9], abs=0.15)
    assert sitter.user.errors(calibration_of(answer.outcome.profile))[0] < 50
    off_px = [np.linalg.norm(np.subtract(gaze, target) * DISPLAY.size_px) for target, gaze in answer.result.looks]
    assert answer.result.mean_error_px == pytest.approx(np.mean(off_px))
    assert answer.outcome.profile.path is None


def test_a_client_that_leaves_the_choice_gets_the_usual_calibration_before_psychopy_gives_up():
    sitter = Sitter()
    answer, told = calibrated(sitter, CalibrationRequest(shown=True))
    assert sitter.time_s < 25
    assert np.array([target for target, _ in answer.result.looks]) == pytest.approx(
        np.array([point for point, _ in told[-4:]])
    )
    assert sitter.user.errors(calibration_of(answer.outcome.profile))[0] < 50
    assert answer.outcome.profile.path is None


def test_a_target_that_was_missed_is_invalid():
    sitter = Sitter(aim=lambda scene, _: "away" if scene.target_px == (960, 540) else scene.target_px)
    answer, _ = calibrated(sitter, CalibrationRequest(DEFAULT_POINTS))
    assert [gaze is not None for _, gaze in answer.result.looks] == [False, True, True, True, True]


@pytest.mark.parametrize("aim, cause", [("away", "only 0 of 5 targets"), ((900, 500), "off the targets")])
def test_a_user_who_does_not_follow_the_targets_is_not_calibrated(aim, cause):
    with pytest.raises(GazelineError, match=cause):
        calibrated(Sitter(reaction_s=0, aim=lambda *_: aim), CalibrationRequest())
