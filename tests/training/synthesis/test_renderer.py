from dataclasses import replace

import cv2
import numpy as np
import pytest

from gazeline.geometry.angles import head_rotation, to_direction
from gazeline.geometry.camera import Camera
from gazeline_training.synthesis.materials import random_glasses
from gazeline_training.synthesis.person import random_person
from gazeline_training.synthesis.pose import Pose
from gazeline_training.synthesis.room import plain_room

SIZE_PX, DISTANCE_MM, PX_PER_MM = (400, 160), 600, 3
CAMERA = Camera.centred(*SIZE_PX, DISTANCE_MM * PX_PER_MM)


@pytest.fixture(scope="module")
def person(assets):
    """With pure blue irises and no glints, so that the picture alone says where the irises are."""
    plain = random_person(assets, np.random.default_rng(0), averaged=True)
    return replace(plain, eyes=replace(plain.eyes, iris=np.array([0, 0, 0.2]), pupil_mm=-1, wetness=0, limbus_shade=1))


@pytest.fixture(scope="module")
def draw(assets, renderer, person):
    def draw(gaze_deg=(0, 0), head_deg=(0, 0, 0), origin_mm=(0, 0, DISTANCE_MM), blink=0.0, who=person):
        origin_mm = np.array(origin_mm, float)
        target_mm = origin_mm + DISTANCE_MM * to_direction(np.radians(gaze_deg))
        pose = Pose(origin_mm, head_rotation(*np.radians(head_deg)), target_mm, blink, widening_mm=1.5)
        return renderer.render(who, plain_room(assets), pose, CAMERA, SIZE_PX)

    return draw


def iris_pixels(rendered):
    """The (N, 2) blue pixels near each eye."""
    blue, _, red = np.moveaxis(rendered.image.astype(int), -1, 0)
    pixels = np.argwhere(blue > 1.3 * red + 10)[:, ::-1]
    eyes_px = rendered.corners_px.reshape(2, 2, 2).mean(1)
    return [pixels[np.linalg.norm(pixels - eye_px, axis=1) < 14 * PX_PER_MM] for eye_px in eyes_px]


def iris_discs(rendered):
    """(2, 3): x, y and radius of a circle through each iris's side edges, which no lid covers."""
    discs = []
    for pixels in iris_pixels(rendered):
        rows = np.unique(pixels[:, 1])
        rows = rows[len(rows) // 4 : -len(rows) // 4]
        spans = [pixels[pixels[:, 1] == y, 0] for y in rows]
        edges = np.array([(x, y) for y, xs in zip(rows, spans, strict=True) for x in (xs.min() - 0.5, xs.max() + 0.5)])
        x, y, rest = np.linalg.lstsq(np.column_stack([2 * edges, np.ones(len(edges))]), (edges**2).sum(1))[0]
        discs.append([x, y, np.sqrt(rest + x * x + y * y)])
    return np.array(discs)


@pytest.mark.parametrize(
    ("head_deg", "origin_mm"), [((0, 0, 0), (0, 0, 600)), ((15, -10, 8), (20, -5, 750)), ((-12, 12, -5), (-8, 4, 550))]
)
def test_corners_and_their_depth_match_the_pose(draw, head_deg, origin_mm):
    rendered = draw(head_deg[:2], head_deg, origin_mm)
    x, y = rendered.corners_px.round().astype(int).T
    corners_mm = CAMERA.rays(rendered.corners_px) * cv2.medianBlur(rendered.depth_mm, 3)[y, x, None]
    assert corners_mm.mean(0)[:2] == pytest.approx(origin_mm[:2], abs=1)
    assert corners_mm.mean(0)[2] == pytest.approx(origin_mm[2], abs=4)  # lashes may lie before a corner
    across_mm = corners_mm[2:].mean(0) - corners_mm[:2].mean(0)
    assert 55 < np.linalg.norm(across_mm) < 72
    assert across_mm / np.linalg.norm(across_mm) == pytest.approx(head_rotation(*np.radians(head_deg))[:, 0], abs=0.04)


@pytest.mark.parametrize(("gaze_deg", "head_deg"), [((0, 0), (0, 0, 0)), ((10, 8), (0, 0, 0)), ((0, 0), (10, -5, 4))])
def test_the_iris_is_drawn_where_the_landmarks_say(draw, person, gaze_deg, head_deg):
    rendered = draw(gaze_deg, head_deg)
    discs = iris_discs(rendered)
    assert discs[:, :2] == pytest.approx(rendered.irises_px, abs=0.4 * PX_PER_MM)
    assert discs[:, 2] / PX_PER_MM == pytest.approx([person.eyeballs.iris_radius_mm] * 2, abs=0.5)


@pytest.mark.parametrize(("turn_deg", "way"), [((10, 0), (1, 0)), ((0, 10), (0, -1))], ids=["right", "up"])
def test_the_iris_moves_as_on_a_ball_of_an_eyes_size(draw, turn_deg, way):
    """An iris lies about 10.5 mm before the eye's pivot."""
    moved_px = iris_discs(draw(turn_deg))[:, :2] - iris_discs(draw(np.negative(turn_deg)))[:, :2]
    expected_mm = 2 * 10.5 * np.sin(np.radians(10)) * np.array([way, way])
    assert moved_px / PX_PER_MM == pytest.approx(expected_mm, abs=0.8)


def test_a_blink_hides_the_iris_and_a_wink_only_one(draw):
    opened, half, shut, wink = (list(map(len, iris_pixels(draw(blink=blink)))) for blink in (0, 0.5, 1, (1, 0)))
    assert min(opened) > 50 * PX_PER_MM**2
    assert half == pytest.approx(np.divide(opened, 2), rel=0.4)
    assert shut == [0, 0]
    assert wink == pytest.approx([0, opened[1]], rel=0.02)


def test_a_mirrored_pose_mirrors_the_labels(draw):
    """No face is quite symmetrical, so each label is taken as its movement from the straight pose."""
    straight = draw()
    one, other = (draw((20 * side, 5), (12 * side, -8, 6 * side), (10 * side, 3, 600)) for side in (1, -1))
    for name in "corners_px", "irises_px":
        moved, mirrored = (getattr(each, name) - getattr(straight, name) for each in (one, other))
        assert abs(moved[:, 0]).min() > 5 * PX_PER_MM
        assert mirrored[::-1] * [-1, 1] == pytest.approx(moved, abs=0.5 * PX_PER_MM)


@pytest.mark.parametrize("dioptres", [-8, 4])
def test_a_lens_scales_the_eye_by_the_thin_lens_law(draw, person, dioptres):
    eye_mm, behind_m = person.eyeballs.centres_mm[1], 0.017
    clear = replace(
        random_glasses(eye_mm, np.random.default_rng(0)),
        centre_mm=eye_mm + np.array([2, -3, person.eyeballs.iris_depth_mm + 1000 * behind_m]),
        half_size_mm=np.array([25, 22]),
        colour=np.zeros(3),
        reflectance=np.zeros(3),
        **dict.fromkeys(["wrap", "tilt", "glare", "edge_light", "power_per_mm"], 0.0),
    )
    plain, lens = (draw(who=replace(person, glasses=replace(clear, power_per_mm=d / 1000))) for d in (0, dioptres))
    expected = 1 / (1 - behind_m * dioptres)
    areas = [sum(map(len, iris_pixels(each))) for each in (lens, plain)]
    widths = [np.ptp(each.corners_px[:2, 0]) for each in (lens, plain)]
    assert np.sqrt(np.divide(*areas)) == pytest.approx(expected, abs=0.03)
    assert np.divide(*widths) == pytest.approx(expected, abs=0.03)
    assert iris_discs(lens)[:, :2] == pytest.approx(lens.irises_px, abs=0.4 * PX_PER_MM)
