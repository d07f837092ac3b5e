from dataclasses import replace

import numpy as np
import pytest
from tests.calibration.simulation import CROP, FRAME, SEAT_MM, User

from gazeline.procedures.positioning import problem
from gazeline.tracker import Tracked, TrackedFace


def seen(origin_mm=SEAT_MM, face=120, room=110, openness=(1, 1), present=True):
    observation, estimate, _ = User().look(None, np.array(origin_mm, float))
    observation = replace(observation, crop=np.full_like(CROP, face))
    faces = (TrackedFace(observation, replace(estimate, openness=np.array(openness)), None),)
    return Tracked(replace(FRAME, image=np.full_like(FRAME.image, room)), faces * present)


@pytest.mark.parametrize(
    "how, words",
    [
        ({"present": False}, "No face"),
        ({"present": False, "room": 10}, "shutter"),
        ({"present": False, "room": 30}, "Too dark"),
        ({"origin_mm": (0, 0, 1200)}, "Too far"),
        ({"origin_mm": (0, 0, 250)}, "Too close"),
        ({"origin_mm": (270, 0, 600)}, "edge"),
        ({"face": 25, "room": 30}, "Too dark"),
        ({"face": 60, "room": 250}, "Back-lit"),
        ({"openness": (1, 0)}, "hidden"),
    ],
)
def test_it_says_what_is_wrong(how, words):
    assert words in problem(seen(**how))


def test_nothing_is_wrong_with_a_dark_face_in_good_light_or_a_covered_eye_that_is_not_used():
    assert problem(seen(face=60, room=140)) is None
    assert problem(seen(openness=(1, 0)), "right") is None
