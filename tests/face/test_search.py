from unittest.mock import Mock

import cv2
import numpy as np
import pytest
from tests.face.scenes import RATE_HZ, eyes_px, film, first_image, scene, still

from gazeline.face.follower import FaceFollower
from gazeline.geometry.angles import head_angles_rad


@pytest.mark.parametrize("time_s", [None, 0.0], ids=["still", "video"])
class TestFinding:
    @pytest.mark.parametrize(("size_px", "place_px"), [((640, 480), (580, 60)), ((1920, 1080), (200, 900))])
    def test_a_face_a_tenth_of_the_frame_high(self, woman, time_s, size_px, place_px):
        (face,) = still(scene((woman, *place_px, size_px[1] / 10), size_px=size_px), time_s=time_s)
        assert eyes_px(face) == pytest.approx(place_px, abs=size_px[1] / 200)

    @pytest.mark.parametrize("roll_deg", [-45, 45, 170])
    def test_a_tilted_head(self, man, time_s, roll_deg):
        (face,) = still(scene((man, 320, 240, 160, roll_deg)), time_s=time_s)
        assert np.degrees(head_angles_rad(face.head_to_camera))[2] == pytest.approx(roll_deg, abs=3)

    def test_a_face_in_a_dark_room(self, man, time_s):
        dark = scene((man, 300, 200, 160)) * 0.06 + np.random.default_rng(0).normal(0, 1, (480, 640, 1))
        (face,) = still(dark.clip(0).astype(np.uint8), time_s=time_s)
        assert eyes_px(face) == pytest.approx((300, 200), abs=4)

    def test_the_nearest_faces_first(self, woman, man, time_s):
        image = scene((woman, 90, 240, 80), (man, 520, 200, 150), (woman, 290, 300, 110))
        assert [round(eyes_px(face)[0], -1) for face in still(image, 4, time_s=time_s)] == [520, 290, 90]
        assert [round(eyes_px(face)[0], -1) for face in still(image, 1, time_s=time_s)] == [520]

    @pytest.mark.parametrize("shape", [(1, 1), (2, 3000), (3000, 5), (13, 17), (480, 640)])
    def test_nothing_in_noise_of_any_size(self, time_s, shape):
        assert still(np.random.default_rng(0).integers(0, 256, (*shape, 3), np.uint8), time_s=time_s) == []


def test_a_group_gives_every_face_and_is_clear_about_those_that_show_both_eyes(data):
    faces = still(cv2.imread(str(data / "footage" / "group.jpg")), 4)
    assert len(faces) == 4
    # The other two are in full profile.
    assert sorted(eyes_px(face)[0] for face in faces if face.clear) == pytest.approx([500, 865], abs=25)


def test_furniture_and_clothes_are_no_faces(data):
    assert still(cv2.imread(str(data / "footage" / "group.jpg"))[470:], 4) == []


def searches(image_at, seconds=3):
    follower = FaceFollower()
    follower._search.extended = extended = Mock(wraps=follower._search.extended)
    film(follower, image_at, seconds)
    return extended.call_count


def test_a_seated_user_is_seldom_searched_around(woman):
    image = scene((woman, 320, 240, 160))
    assert searches(lambda _: image, 4) == 3


@pytest.mark.parametrize(("rows", "most"), [(60, 9), (480, 15)], ids=["a passer-by", "a pan"])
def test_lasting_motion_with_no_face_is_not_searched_at_every_frame(rows, most):
    def image_at(time_s):
        image = scene()
        image[:rows] = round(time_s * RATE_HZ) % 3 * 90
        return image

    assert searches(image_at) <= most


def test_an_unchanged_empty_room_is_searched_less_than_a_changing_one():
    assert searches(lambda _: scene()) == 2
    assert searches(lambda time_s: scene() + np.uint8(30 * time_s)) == 8


def test_an_image_with_padded_rows_gives_the_same_face(demo_clip):
    image = first_image(demo_clip)
    padded = np.pad(image, [(0, 0), (0, 7), (0, 0)])[:, :-7]
    assert still(padded)[0].origin_mm == pytest.approx(still(image)[0].origin_mm)
