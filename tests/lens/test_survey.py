"""Lenses measured from rendered checkerboards, against the lens that rendered them."""

from itertools import islice

import cv2
import numpy as np
import pytest
from tests.lens.boards import FOCAL_PX, SIZE_PX, Scene, true_lens, usual_tour

from gazeline.errors import GazelineError
from gazeline.lens.board import board_picture, find_board
from gazeline.lens.survey import Survey
from gazeline.sources import open_source
from gazeline.sources.frame import Frame


def surveyed(pictures):
    survey = Survey(live=False)
    for index, picture in enumerate(pictures):
        survey.look(Frame.from_image(picture, index=index))
    return survey


def on_a_phone():
    """Another maker's board, in a dark frame that begins right after a thin margin."""
    squares = (np.indices((6, 9)).sum(0) % 2 * 255).repeat(48, 0).repeat(48, 1)
    return np.pad(np.pad(squares, 20, constant_values=255), 24)


@pytest.mark.parametrize(
    ("size_px", "focal_px", "distortion", "scene"),
    [
        ((640, 360), 450, (0.04, -0.25, 0, 0, 0.5), {"blur_px": 1.3, "noise": 6}),
        (SIZE_PX, 290, (-0.3, 0.12, 0, 0, -0.02), {}),
        (SIZE_PX, 600, (0, 0, 0, 0, 0), {"board": on_a_phone()}),
    ],
    ids=["blurred webcam", "wide angle", "narrow, on a phone"],
)
def test_rendered_boards_give_the_focal_length_within_one_percent(size_px, focal_px, distortion, scene):
    truth = true_lens(size_px, focal_px, distortion)
    pictures = Scene(truth, size_px, **scene).tour()
    camera = surveyed(cv2.imdecode(cv2.imencode(".jpg", picture)[1], 1) for picture in pictures).result().camera
    assert camera.matrix.diagonal()[:2] == pytest.approx([focal_px] * 2, rel=0.01)
    places_px = np.multiply([[0.1, 0.1], [0.9, 0.1], [0.5, 0.5], [0.1, 0.9], [0.9, 0.9]], size_px)
    assert np.abs(camera.project(truth.rays(places_px)) - places_px).max() < 0.01 * focal_px


def test_it_says_which_parts_still_need_a_view_and_is_not_fooled_by_repeats():
    survey = surveyed(usual_tour()[:3] * 2)
    assert survey.seen[0].all() and not survey.seen[2].any()
    assert survey.unseen()[-3:] == ["bottom left", "bottom", "bottom right"]
    assert (len(survey.views), survey.done) == (3, False)
    with pytest.raises(GazelineError, match="6 different views of the board, not 3"):
        survey.result()
    top_left = surveyed(usual_tour()[:1])
    assert "top left" not in top_left.unseen() and "Move it to the top left" in top_left.advice(mirrored=True)


def test_boards_that_all_face_the_camera_give_no_lens():
    pictures = Scene(true_lens(SIZE_PX, FOCAL_PX), SIZE_PX).tour(tilt_deg=3)
    with pytest.raises(GazelineError, match="do not fix the focal length"):
        surveyed(islice(pictures, 9)).result()


def test_a_cameras_view_counts_only_once_the_board_is_still():
    survey, picture = Survey(live=True), usual_tour()[4]
    for number, shift_px in enumerate([0, 7, 14, 14]):
        assert not survey.views
        survey.look(Frame.from_image(np.roll(picture, shift_px, 1), number / 10))
        assert (survey.advice() == "Hold it still.") == (number < 3)
    assert len(survey.views) == 1


def test_the_supplied_board_is_found_whole_and_a_face_is_not_taken_for_one(demo_clip):
    view = find_board(cv2.cvtColor(board_picture(100), cv2.COLOR_GRAY2BGR))
    corners_px = {(100 * column - 0.5, 100 * row - 0.5) for column in range(2, 11) for row in range(2, 8)}
    assert set(map(tuple, view.corners_px.round(1).tolist())) == corners_px
    with open_source(demo_clip) as clip:
        assert find_board(next(iter(clip)).image) is None
