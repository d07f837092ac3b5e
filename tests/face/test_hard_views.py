"""Rendered faces through a strongly distorting lens, and in profile."""

import cv2
import numpy as np
import pytest

from gazeline.face.follower import FaceFollower
from gazeline.geometry.angles import angle_between_deg, head_rotation, to_angles_rad, to_direction
from gazeline.geometry.camera import Camera
from gazeline.sources.frame import Frame
from gazeline.tracker import Tracker

MATRIX = np.array([[1075.7, 0, 642.8], [0, 1074.5, 389.8], [0, 0, 1]])
LARGE_K3 = Camera(MATRIX, np.array([0.121, -1.769, 0.010, 0.007, 15.03]))


@pytest.fixture(scope="module")
def render(assets, renderer):
    from gazeline_training.synthesis.person import random_person
    from gazeline_training.synthesis.pose import Pose
    from gazeline_training.synthesis.room import plain_room

    def render(origin_mm, angles_rad, camera, size_px, seed=0):
        person = random_person(assets, np.random.default_rng(seed), averaged=True, glasses=False)
        pose = Pose(origin_mm, head_rotation(*angles_rad), origin_mm + 700 * to_direction(angles_rad))
        return renderer.render(person, plain_room(assets), pose, camera, size_px).image

    return render


def test_a_large_k3_lens_gives_the_face_that_a_perfect_one_does_at_ten_places(render):
    perfect, follower = Camera(MATRIX), FaceFollower()
    coarse_px = np.stack(np.meshgrid(np.arange(160), np.arange(90)), -1) * 8 + 3.5
    sources_px = perfect.project(LARGE_K3.rays(coarse_px.reshape(-1, 2))).reshape(90, 160, 2)
    sources_px = cv2.resize(sources_px.astype(np.float32), (1280, 720))
    for place_px in [(x_px, y_px) for x_px in (170, 400, 640, 880, 1110) for y_px in (150, 520)]:
        origin_mm = LARGE_K3.rays(np.array([place_px]))[0] * 650
        image = render(origin_mm, to_angles_rad(-origin_mm), perfect, (1280, 720))
        (true,) = follower.observe(Frame(0, None, image, perfect))
        (seen,) = follower.observe(Frame(0, None, cv2.remap(image, sources_px, None, cv2.INTER_LINEAR), LARGE_K3))
        off_px = np.linalg.norm(perfect.project(seen.eyes_mm) - perfect.project(true.eyes_mm), axis=1).max()
        assert off_px < 8
        assert np.linalg.norm(seen.origin_mm) == pytest.approx(np.linalg.norm(true.origin_mm), rel=0.05)


def follow(tracker, image, camera=None):
    """The samples of a short, shaky video of one picture."""
    rng = np.random.default_rng(0)
    shaken = (np.roll(image, rng.integers(-2, 3, 2), (0, 1)) for _ in range(8))
    return [tracker.track(Frame.from_image(each, i / 10, camera=camera)).samples for i, each in enumerate(shaken)]


def assert_faces(one, other, within_deg):
    nose = to_direction(np.radians([one.head_yaw_deg, one.head_pitch_deg]))
    start_mm, end_mm = ([each.origin_x_mm, each.origin_y_mm, each.origin_z_mm] for each in (one, other))
    assert angle_between_deg(nose, np.subtract(end_mm, start_mm)) < within_deg
    assert one.status == "unsure"


def test_two_rendered_people_who_face_each_other_are_followed(render):
    camera = Camera.centred(640, 400, 800)
    left, right = (
        render(np.array([-way * 230, 0, 1100.0]), (way * np.pi / 2, 0), camera, (640, 400), seed)
        for seed, way in enumerate((1, -1))
    )
    for samples in follow(Tracker(max_faces=2), np.hstack([left[:, :320], right[:, 320:]]), camera):
        assert {sample.face_id for sample in samples} == {0, 1}
        assert_faces(*samples, within_deg=25)
        assert_faces(*samples[::-1], within_deg=25)


def test_two_real_people_who_shake_hands_are_followed_beside_two_others(data):
    frames = follow(Tracker(max_faces=4), cv2.imread(str(data / "footage" / "group.jpg")))
    rows = [sorted(samples, key=lambda sample: sample.origin_x_px) for samples in frames]
    assert len({tuple(sample.face_id for sample in samples) for samples in rows}) == 1
    for man, _, _, woman in rows:
        assert_faces(man, woman, within_deg=30)
        assert_faces(woman, man, within_deg=30)
        assert man.direction[0] > 0.8 and man.uncertainty_deg >= 20
