import numpy as np
import pytest
from tests.calibration.rendered import RenderedUser

from gazeline.calibration import store
from gazeline.calibration.camera_identity import CameraIdentity
from gazeline.calibration.profile import Profile
from gazeline.calibration.shots import Display, Shot
from gazeline.gaze.loading import model_file
from gazeline.procedures.runs import grid
from gazeline.tracker import Tracker

pytestmark = pytest.mark.skipif(not model_file("dual").is_file(), reason="models/ has no dual model")

SIZE_PX = (1920, 1080)


@pytest.fixture(scope="module")
def user(assets, renderer):
    return RenderedUser(assets, renderer, SIZE_PX)


def look(tracker, user, place):
    point_px = tuple(np.multiply(place, SIZE_PX))
    return point_px, [tracker.track(user.frame(point_px, depth=True)) for _ in range(3)][-1]


@pytest.mark.parametrize("made_with", ["dual", "eye"])
def test_the_dual_model_gives_a_point_from_a_saved_profile_of_either_model(user, made_with):
    tracker = Tracker(made_with, "cpu")
    looks = [look(tracker, user, place) for place in grid(5)]
    shots = tuple(Shot(seen.faces[0].observation, seen.faces[0].estimate, None, point_px) for point_px, seen in looks)
    webcam, path = CameraIdentity.of(looks[0][1].frame), store.named_path("depth")
    store.save_profile(Profile("depth", shots, tracker.model.fingerprint, webcam, Display(SIZE_PX), path=path))

    tracker = Tracker("dual", "cpu", profile=store.load_profile("depth"))
    looks = [look(tracker, user, place) for place in ((0.3, 0.7), (0.7, 0.3))]
    assert np.mean([user.error_deg(seen.samples[0].screen_px, point_px) for point_px, seen in looks]) < 3
