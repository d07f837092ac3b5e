from dataclasses import replace

import numpy as np
import pytest
from tests.calibration.simulation import CAMERA, DISPLAY, FRAME, Model, User, profile_of

from gazeline.calibration.camera_identity import CameraIdentity
from gazeline.calibration.correction import Corrector, Setup
from gazeline.calibration.profile import Accuracy
from gazeline.calibration.shots import Display
from gazeline.geometry.camera import Camera
from gazeline.sources.frame import Frame

POINT_PX = (1400, 300)


def frame_of(width, height, camera):
    return Frame(0, None, np.zeros((height, width, 3), np.uint8), camera)


def gaze(corrector, frame=FRAME, model=Model(), camera_name="", displays=None):  # noqa: B008
    observation = User(noise_deg=0).look(POINT_PX)[0]
    correction = corrector.correction(model, Setup(CameraIdentity.of(frame, camera_name), displays))
    return correction.calibration.apply(observation, model.estimate([observation])[0])


def test_it_refits_itself_to_new_weights_and_forgets_the_old_figure():
    profile, retrained = profile_of(validation=Accuracy(1, 40, 0.3, 12, 4)), Model("second", bias_deg=4)
    assert gaze(corrector := Corrector(profile), model=retrained).screen_px == pytest.approx(POINT_PX, abs=40)
    assert corrector.correction(retrained, Setup()).profile.validation is None
    assert corrector.correction(Model(), Setup()).profile.validation == profile.validation


def test_the_same_lens_at_another_resolution_gives_the_same_point():
    corrector = Corrector(profile_of())
    assert gaze(corrector, frame_of(1280, 960, Camera.centred(1280, 960, 1200))).screen_px == gaze(corrector).screen_px


@pytest.mark.parametrize(
    "frame, fields, cause",
    [
        (frame_of(1280, 720, Camera.centred(1280, 720, 1200)), {}, "640×480 pictures, not 1280×720"),
        (frame_of(640, 480, Camera.centred(640, 480, 800)), {}, "another camera"),
        (FRAME, {"camera": CameraIdentity.of(FRAME, "Inner")}, "Inner, not Outer"),
    ],
)
def test_another_camera_gets_a_corrected_gaze_no_point_and_one_warning(frame, fields, cause, caplog):
    corrector = Corrector(profile_of(**fields))
    first, _ = (gaze(corrector, frame, camera_name="Outer") for _ in range(2))
    assert first.screen_px is None
    assert first.direction == pytest.approx(gaze(Corrector(profile_of())).direction, abs=0.01)
    assert [cause in message for message in caplog.messages] == [True]


def test_a_guessed_lens_gives_way_to_the_profiles_measured_one():
    profile, guessed = profile_of(), frame_of(640, 480, Camera.typical(640, 480))
    assert profile.camera.lent_to(guessed).camera.matrix == pytest.approx(CAMERA.matrix)


def test_the_same_monitor_at_another_resolution_gets_scaled_points():
    corrector, displays = Corrector(profile_of()), (replace(DISPLAY, size_px=(3840, 2160)),)
    found = gaze(corrector, displays=displays)
    assert corrector.correction(Model(), Setup(displays=displays)).calibration.screen.size_px == (3840, 2160)
    assert found.screen_px == pytest.approx(np.multiply(POINT_PX, 2), abs=80)


@pytest.mark.parametrize("other", [Display(DISPLAY.size_px, name="projector"), replace(DISPLAY, size_px=(1080, 1920))])
def test_another_or_a_rotated_monitor_gets_no_point_until_the_right_one_is_back(other):
    corrector = Corrector(profile_of())
    assert "not connected" in corrector.correction(Model(), Setup(displays=(other,))).misfit
    assert gaze(corrector, displays=(other,)).screen_px is None
    assert gaze(corrector, displays=(other, DISPLAY)).screen_px == pytest.approx(POINT_PX, abs=40)
