import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gazeline.face.observation import observe
from gazeline.gaze.smoothing import Smoother
from gazeline.geometry.angles import head_rotation, to_direction
from gazeline.geometry.camera import Camera
from gazeline.overlay import ARROW_MM, AXIS_COLOURS, FACE_COLOURS, shapes_of
from gazeline.recording.painting import paint
from gazeline.sample import GazeSample
from gazeline.sources.frame import Frame
from gazeline.tracker import Tracked, TrackedFace

CAMERA = Camera.centred(641, 481, 600)


def result(origin_mm, direction, status="ok", time_s=0.0):
    frame = Frame(0, time_s, np.zeros((481, 641, 3), np.uint8), CAMERA)
    eyes_mm = np.add(origin_mm, [[-30.0, 0, 0], [30, 0, 0]])
    seen = observe(frame, 0, eyes_mm, head_rotation(0, 0), CAMERA.project(eyes_mm.repeat(2, 0)))
    sample = GazeSample(frame=0, time_s=time_s, face_id=0, status=status).looking(np.asarray(direction, float))
    return Tracked(frame, (TrackedFace(seen, None, sample),))


def covers(polygon, point_mm):
    x, y, z = point_mm
    return cv2.pointPolygonTest(polygon.points_px, (320 + 600 * x / z, 240 + 600 * y / z), True) > -0.1


@given(st.floats(-200, 200), st.floats(400, 900), st.floats(-1.5, 1.5), st.floats(-1.5, 1.5))
def test_each_arrow_runs_from_its_eye_to_where_a_pinhole_sees_the_end_of_the_ray(x_mm, z_mm, yaw_rad, pitch_rad):
    direction = to_direction([yaw_rad, pitch_rad])
    shapes = shapes_of(result((x_mm, 40, z_mm), direction))
    for side_mm, shaft, tip in (-30, *shapes[:2]), (30, *shapes[2:]):
        eye_mm = np.array([x_mm + side_mm, 40, z_mm])
        assert covers(shaft, eye_mm) and covers(tip, eye_mm + ARROW_MM * direction)


def test_a_look_into_the_lens_from_the_side_is_seen_end_on():
    eye_mm = np.array([200.0, 100, 500])
    _, tip, _, _ = shapes_of(result(np.add(eye_mm, (30, 0, 0)), -eye_mm / np.linalg.norm(eye_mm)))
    assert tip.points_px.mean(0) == pytest.approx((560, 360), abs=1)


def test_an_arrow_of_a_very_near_face_stays_in_front_of_the_lens():
    assert all(np.abs(shape.points_px - 320).max() < 400 for shape in shapes_of(result((0, 0, 90), (0, 0, -1))))


@pytest.mark.parametrize("status", ["unsure", "blink"])
def test_a_gaze_that_is_not_ok_gets_no_arrow(status):
    assert shapes_of(result((0, 0, 600), (0, 0, -1), status)) == []


def test_painting_shows_the_arrow_and_axes_in_their_colours_on_a_copy():
    tracked = result((0, 0, 600), (-1, 0, 0))
    painted = paint(tracked.frame.image, shapes_of(tracked, head_axes=True))[..., ::-1]
    assert painted[240, 320 - 150].tolist() == list(FACE_COLOURS[0])
    assert painted[240, 320 + 45] == pytest.approx(AXIS_COLOURS[0], abs=12)
    assert painted[240 - 45, 320] == pytest.approx(AXIS_COLOURS[1], abs=12)
    assert not tracked.frame.image.any()


def test_what_is_drawn_is_steadier_than_the_gaze():
    angles_rad = np.random.default_rng(0).normal(0.3, 0.02, (60, 2))
    results = [result((0, 0, 600), to_direction(a), time_s=index / 30) for index, a in enumerate(angles_rad)]
    smoother = Smoother()
    raw, drawn = (
        [draw(r)[1].points_px.mean(0) for r in results]
        for draw in (shapes_of, lambda r: shapes_of(r.smoothed(smoother)))
    )
    assert np.std(drawn[20:], 0).max() < 0.6 * np.std(raw[20:], 0).min()
