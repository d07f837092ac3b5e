import cv2
import numpy as np
import pytest
from tests.face.scenes import first_image

from gazeline.face.flow import MOST_FRAMES, carried
from gazeline.face.mesh import FaceMesh
from gazeline.face.search import FaceSearch
from gazeline.sources.frame import Frame


@pytest.fixture(scope="module")
def fit(demo_clip):
    return FaceSearch(FaceMesh()).extended(Frame.from_image(first_image(demo_clip)), [], 1, [])[0]


def test_a_small_motion_is_carried_to_a_fraction_of_a_pixel_but_not_for_long(demo_clip, fit):
    motion = cv2.getRotationMatrix2D((320, 240), 0.8, 1.005) + np.array([[0, 0, 1.5], [0, 0, -1]])
    frame = Frame.from_image(cv2.warpAffine(first_image(demo_clip), motion, (640, 480)))
    moved = carried(fit, frame)
    assert moved.landmarks_px == pytest.approx(fit.landmarks_px @ motion[:, :2].T + motion[:, 2], abs=0.5)
    again = moved
    for _ in range(MOST_FRAMES - 1):
        again = carried(again, frame)
    assert again.landmarks_px == pytest.approx(moved.landmarks_px), "errors must not add up"
    assert carried(again, frame) is None


@pytest.mark.parametrize("change", [lambda image: np.roll(image, 25, 1), np.zeros_like, np.flipud])
def test_a_leap_or_another_picture_is_left_to_the_network(demo_clip, fit, change):
    assert carried(fit, Frame.from_image(change(first_image(demo_clip)))) is None
