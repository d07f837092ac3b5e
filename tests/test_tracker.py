"""The shipped models together, on real and rendered faces."""

from dataclasses import replace
from itertools import islice

import cv2
import numpy as np
import pytest
from tests.calibration.rendered import RenderedUser
from tests.face.scenes import averaged_head, first_image, scene

from gazeline.errors import GazelineError
from gazeline.gaze.status import UNSURE_DEG
from gazeline.geometry.angles import angle_between_deg, head_rotation, to_angles_rad, to_direction
from gazeline.geometry.camera import Camera
from gazeline.sample import GazeSample
from gazeline.sources import open_source
from gazeline.sources.frame import Frame
from gazeline.tracker import Tracker


@pytest.fixture(scope="module")
def tracker():
    return Tracker()


@pytest.fixture(scope="module")
def sitters(data, tracker):
    """London's smiling sitters, who look into the lens: each picture and its face."""
    images = [cv2.imread(str(path)) for path in sorted((data / "london" / "smiling").glob("*.jpg"))]
    return [(image, tracker.track(Frame.from_image(image)).faces) for image in images]


def sample_of(tracker, image, **frame):
    (sample,) = tracker.track(Frame.from_image(image, **frame)).samples
    return sample


def test_every_smiling_sitter_is_found_and_on_average_looks_into_the_lens(sitters):
    assert [[face.observation.clear for face in faces] for _, faces in sitters] == [[True]] * 102
    off_rad = [
        to_angles_rad(face.sample.direction) - to_angles_rad(-face.observation.origin_mm) for _, (face,) in sitters
    ]
    assert np.degrees(np.linalg.norm(np.mean(off_rad, 0))) < 3


def test_a_mirrored_picture_gives_the_mirrored_gaze(tracker, sitters):
    errors_deg = [
        angle_between_deg(sample_of(tracker, image[:, ::-1]).direction * [-1, 1, 1], face.sample.direction)
        for image, (face,) in sitters[::5]
    ]
    assert np.mean(errors_deg) < 2


def test_a_frame_with_no_face_still_has_its_row(tracker):
    assert sample_of(tracker, scene(), time_s=1.5, index=7) == GazeSample(frame=7, time_s=1.5, status="no_face")


def test_a_rows_columns_agree_with_each_other(tracker, demo_clip):
    camera = Camera.centred(640, 480, 700)
    row = sample_of(tracker, first_image(demo_clip), camera=camera)
    assert row.status == "ok"
    assert row.yaw_deg == pytest.approx(np.degrees(np.arctan2(row.gaze_x, -row.gaze_z)))
    assert row.pitch_deg == pytest.approx(np.degrees(np.arcsin(-row.gaze_y)))
    assert row.origin_x_px == pytest.approx(319.5 + 700 * row.origin_x_mm / row.origin_z_mm)


@pytest.mark.parametrize(
    ("part", "colour"),
    [(np.s_[218:262, 245:395], 10), (np.s_[170:340, 215:320], (140, 160, 210)), (np.s_[:, :335], 120)],
    ids=["sunglasses", "hand", "half hidden"],
)
def test_hidden_eyes_give_no_confident_wrong_number(tracker, data, part, colour):
    image = scene((averaged_head(data, "m_white"), 320, 240, 200))
    plain = sample_of(tracker, image)
    image[part] = colour
    hidden = sample_of(tracker, image)
    if hidden.status == "ok":
        assert angle_between_deg(hidden.direction, plain.direction) < 6
    else:
        assert hidden.direction is None or hidden.uncertainty_deg >= UNSURE_DEG


@pytest.mark.parametrize(
    ("blink", "pitch_deg", "head_yaw_deg", "statuses"),
    [(1, 0, 0, {"blink"}), (0, -30, 0, {"ok"}), (0, 0, 75, {"unsure", "no_face"})],
    ids=["shut", "looking down", "turned away"],
)
def test_status_of_a_rendered_face(tracker, assets, renderer, blink, pitch_deg, head_yaw_deg, statuses):
    from gazeline_training.synthesis.person import random_person
    from gazeline_training.synthesis.pose import Pose
    from gazeline_training.synthesis.room import plain_room

    origin_mm, camera = np.array([0, 0, 550.0]), Camera.centred(320, 320, 600)
    target_mm = origin_mm + 600 * to_direction(np.radians([head_yaw_deg, pitch_deg]))
    pose = Pose(origin_mm, head_rotation(np.radians(head_yaw_deg), 0), target_mm, blink)
    person = random_person(assets, np.random.default_rng(0), averaged=True)
    row = sample_of(tracker, renderer.render(person, plain_room(assets), pose, camera, (320, 320)).image, camera=camera)
    assert row.status in statuses
    assert (row.gaze_x is None) == (row.status in ("blink", "no_face"))


@pytest.mark.parametrize("model", ["eye", "dual"])
def test_a_jump_of_ten_degrees_shows_in_its_first_frame(assets, renderer, model):
    user, tracker = RenderedUser(assets, renderer, (1000, 600)), Tracker(model)
    frames = [user.frame(point_px, depth=True) for point_px in [(372, 200)] * 6 + [(628, 200)] * 6]
    yaws_deg = [
        tracker.track(replace(frame, time_s=number / 30)).samples[0].yaw_deg for number, frame in enumerate(frames)
    ]
    whole_deg = np.mean(yaws_deg[9:]) - np.mean(yaws_deg[3:6])
    assert abs(whole_deg) == pytest.approx(10, abs=3)
    assert (yaws_deg[6] - yaws_deg[5]) / whole_deg > 0.8


def test_a_model_that_cannot_be_loaded_changes_nothing(tracker, tmp_path):
    before = tracker.model
    with pytest.raises(GazelineError):
        tracker.use_model(tmp_path)
    assert (tracker.model, tracker.model_choice) == (before, "auto")


def test_real_blinks_are_found_and_the_listener_is_followed(data):
    tracker = Tracker()
    with open_source(data / "footage" / "listening.mp4") as source:
        rows = [tracker.track(frame).samples[0] for frame in islice(source, 195, 275)]
    # Model-labelled from the pictures: her lids move from 209 to 220 and from 257 to 271, and all but meet at 261.
    moving, lowered = {*range(209, 221), *range(257, 272)}, {*range(211, 216), *range(259, 266)}
    blinks = {row.frame for row in rows if row.status == "blink"}
    assert {215, 261} <= blinks <= moving
    assert not [row.frame for row in rows if row.frame in lowered and row.status == "ok"]
    assert {row.face_id for row in rows} == {0}
    assert np.mean([row.status == "ok" for row in rows if row.frame not in moving]) > 0.95
