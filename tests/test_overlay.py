import math

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tests.colours import hued

from gazeline.face.observation import observe
from gazeline.gaze.smoothing import Smoother
from gazeline.geometry.angles import head_rotation, to_direction
from gazeline.geometry.camera import Camera
from gazeline.overlay import ARROW_MM, AXIS_COLOURS, FACE_COLOURS, USUAL_DISTANCE_MM, shapes_of
from gazeline.recording.painting import paint
from gazeline.sample import GazeSample
from gazeline.sources.frame import Frame
from gazeline.tracker import Tracked, TrackedFace

CAMERA = Camera.centred(641, 481, 600)


def result(origin_mm, direction, status="ok", time_s=0.0, camera=CAMERA, grey=0):
    frame = Frame(0, time_s, np.full((481, 641, 3), grey, np.uint8), camera)
    eyes_mm = np.add(origin_mm, [[-30.0, 0, 0], [30, 0, 0]])
    seen = observe(frame, 0, eyes_mm, head_rotation(0, 0), CAMERA.project(eyes_mm.repeat(2, 0)))
    sample = GazeSample(frame=0, time_s=time_s, face_id=0, status=status).looking(np.asarray(direction, float))
    return Tracked(frame, (TrackedFace(seen, None, sample),))


def painted(tracked, **options):
    return paint(tracked.frame.image, shapes_of(tracked, **options))


def solid_px(shapes):
    """The corners of what is opaque and coloured: the shaft and the head."""
    return np.vstack([shape.points_px for shape in shapes if shape.opacity == 1 and min(shape.colour) < 255])


@given(st.floats(-200, 200), st.floats(-1.5, 1.5), st.floats(-1.5, 1.5))
def test_the_arrow_runs_from_between_the_eyes_to_where_a_pinhole_sees_the_end_of_the_ray(x_mm, yaw_rad, pitch_rad):
    origin_mm, direction = np.array([x_mm, 40, USUAL_DISTANCE_MM]), to_direction([yaw_rad, pitch_rad])
    outline = cv2.convexHull(solid_px(shapes_of(result(origin_mm, direction))).astype(np.float32))
    (x, y, z), (tip_x, tip_y, tip_z) = origin_mm, origin_mm + ARROW_MM * direction
    start_px, tip_px = (320 + 600 * x / z, 240 + 600 * y / z), (320 + 600 * tip_x / tip_z, 240 + 600 * tip_y / tip_z)
    assert cv2.pointPolygonTest(outline, start_px, True) > -0.1
    assert cv2.pointPolygonTest(outline, tip_px, True) > -0.1
    assert np.linalg.norm(outline[:, 0] - start_px, axis=1).max() < math.dist(start_px, tip_px) + 35


def test_a_look_into_the_lens_from_the_side_is_seen_end_on():
    origin_mm = np.array([200.0, 100, 500])
    corners_px = solid_px(shapes_of(result(origin_mm, -origin_mm / np.linalg.norm(origin_mm))))
    assert (corners_px.min(0) + corners_px.max(0)) / 2 == pytest.approx((560, 360), abs=1)


def test_seen_end_on_the_head_has_a_lit_and_a_shaded_side():
    picture = painted(result((0, 0, 500), (0, 0, -1))).astype(int)
    assert picture[234, 314].sum() > 1.5 * picture[246, 326].sum() > 0


def test_an_arrow_of_a_very_near_face_stays_in_front_of_the_lens():
    assert all(np.abs(shape.points_px - 320).max() < 400 for shape in shapes_of(result((0, 0, 90), (0, 0, -1))))


def test_at_a_metre_the_arrow_is_still_large():
    assert np.ptp(hued(painted(result((0, 0, 1000), to_direction([0.5, 0]))), FACE_COLOURS[0]), axis=0)[0] > 100


@pytest.mark.parametrize("background", [(0, 0, 0), (255, 255, 255), FACE_COLOURS[0][::-1]])
def test_the_arrow_stands_out_from_any_background(background):
    picture = painted(result((0, 0, 500), (-1, 0, 0), grey=background)).astype(int)
    assert (abs(picture - background).max(-1) > 80).any(0).sum() > 0.95 * 600 * ARROW_MM / 500


def test_a_blink_gets_no_arrow():
    assert shapes_of(result((0, 0, 600), (0, 0, -1), "blink")) == []


def test_an_unsure_gaze_is_drawn_faint():
    sure, unsure = (painted(result((0, 0, 600), (-1, 0, 0), status)).sum() for status in ("ok", "unsure"))
    assert 0.3 * sure < unsure < 0.65 * sure


def test_distortion_that_runs_wild_outside_the_picture_leaves_the_arrow_whole():
    wild = Camera(CAMERA.matrix, np.array([0.1, -0.5, 0, 0, 6.0]))
    origin_mm = np.array([150.0, 0, 500])
    true, plain = (solid_px(shapes_of(result(origin_mm, to_direction([1, 0]), camera=it))) for it in (wild, CAMERA))
    shift_px = wild.project(origin_mm[None]) - CAMERA.project(origin_mm[None])
    assert true == pytest.approx(plain + shift_px)


def test_painting_shows_the_arrow_and_axes_in_their_colours_on_a_copy():
    tracked = result((0, 0, 600), (-1, 0, 0))
    picture = painted(tracked, head_axes=True)
    assert [320 - 150, 240] in hued(picture, FACE_COLOURS[0]).tolist()
    assert picture[240, 320 + 45, ::-1] == pytest.approx(AXIS_COLOURS[0], abs=12)
    assert picture[240 - 45, 320, ::-1] == pytest.approx(AXIS_COLOURS[1], abs=12)
    assert not tracked.frame.image.any()


def test_what_is_drawn_is_steadier_than_the_gaze():
    angles_rad = np.random.default_rng(0).normal(0.3, 0.02, (60, 2))
    results = [result((0, 0, 600), to_direction(a), time_s=index / 30) for index, a in enumerate(angles_rad)]
    smoother = Smoother()
    raw, drawn = (
        [draw(r)[-1].points_px[-1] for r in results] for draw in (shapes_of, lambda r: shapes_of(r.smoothed(smoother)))
    )
    assert np.std(drawn[20:], 0).max() < 0.6 * np.std(raw[20:], 0).min()
