import pickle
from dataclasses import replace
from itertools import islice

import av
import cv2
import numpy as np
import pytest
from av.video.reformatter import ColorRange
from hypothesis import given, settings
from hypothesis import strategies as st
from tests.sources.clips import write_clip

from gazeline.geometry.angles import head_rotation
from gazeline.geometry.camera import Camera
from gazeline.geometry.normalisation import Normalisation
from gazeline.geometry.warp import Warp
from gazeline.sources import open_source, video_pixels
from gazeline.sources.frame import Frame
from gazeline.sources.pixels import Pixels
from gazeline.sources.video_pixels import VideoPixels
from gazeline.tracker import Tracker

SIZE_PX = (650, 362)
BT_709, BT_601 = 1, 6


def decoded(form="yuv420p", colorspace=BT_709, color_range=ColorRange.MPEG):
    patches = np.random.default_rng(0).integers(60, 200, (20, 30, 3), np.uint8)
    picture = av.VideoFrame.from_ndarray(cv2.resize(patches, SIZE_PX), "bgr24").reformat(format=form)
    picture.colorspace, picture.color_range = colorspace, color_range
    return VideoPixels(picture)


KINDS = [decoded(), decoded(colorspace=BT_601), decoded("yuvj420p", BT_601, ColorRange.JPEG)]
LENSES = [Camera.typical(*SIZE_PX), replace(Camera.typical(*SIZE_PX), distortion=np.array([-0.2, 0.05, 0, 0, 0]))]
turns = st.tuples(st.floats(-0.7, 0.7), st.floats(-0.5, 0.5), st.floats(-3, 3))


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.sampled_from(KINDS), st.sampled_from(LENSES), turns, st.floats(300, 2000))
def test_a_part_shows_what_the_whole_picture_would(pixels, camera, turn_rad, focal_px):
    warp = Warp(camera, head_rotation(*turn_rad), focal_px, (47.5, 47.5), (96, 96))
    assert cv2.absdiff(warp.picture(*pixels.around(warp)), warp.picture(pixels.whole)).max() <= 2
    assert np.array_equal(pixels.around(warp)[0], Pixels(pixels.whole).around(warp)[0])


@pytest.mark.parametrize("distance_mm", [150, 600])
def test_so_does_the_crop_of_a_near_face_and_a_far_one(distance_mm):
    view = Normalisation.facing(LENSES[0], np.array([10.0, 5, distance_mm]), np.eye(3))
    assert cv2.absdiff(view.crop(*KINDS[0].around(view.warp)), view.crop(KINDS[0].whole)).max() <= 2


@pytest.mark.parametrize("pixels", KINDS[1:])
def test_grey_has_the_levels_of_the_colours(pixels):
    assert cv2.absdiff(pixels.grey_thumbnail((32, 24)), Pixels(pixels.whole).grey_thumbnail((32, 24))).max() <= 4


def test_a_frame_takes_another_image_like_any_other_field():
    frame = replace(Frame(0, 0.0, KINDS[0], LENSES[0]), index=1)
    assert frame.size_px == SIZE_PX and (frame.image == KINDS[0].whole).all()
    assert replace(frame, image=frame.image[:10, :20]).size_px == (20, 10)


def test_a_face_is_followed_without_the_colours_of_most_frames(demo_clip, monkeypatch):
    made, to_image = [], video_pixels.to_image
    monkeypatch.setattr(video_pixels, "to_image", lambda picture: made.append(picture.pts) or to_image(picture))
    tracker = Tracker()
    with open_source(demo_clip) as source:
        found = [bool(tracker.track(frame).faces) for frame in source]
    assert all(found) and len(made) < len(found) / 10


def test_a_videos_frame_can_be_sent_to_another_process():
    frame = Frame(0, 0.0, decoded(), LENSES[0])
    assert np.array_equal(pickle.loads(pickle.dumps(frame)).image, frame.image)


def test_a_face_that_is_painted_out_is_not_tracked(demo_clip):
    tracker, found = Tracker(), []
    with open_source(demo_clip) as source:
        for frame in islice(source, 4):
            if frame.index >= 2:
                frame.image[:] = 0
            found.append(len(tracker.track(frame).faces))
    assert found == [1, 1, 0, 0]


@pytest.mark.parametrize("matrix", [3, 8])
def test_a_video_with_a_strange_colour_matrix_is_read(tmp_path, matrix):
    grey = [np.full((48, 64, 3), 100, np.uint8)] * 2
    odd = write_clip(tmp_path / "odd.mkv", grey, prepare=lambda stream: setattr(stream.cctx, "colorspace", matrix))
    with open_source(odd) as source, open_source(write_clip(tmp_path / "plain.mkv", grey)) as plain:
        assert np.array_equal([frame.image for frame in source], [frame.image for frame in plain])
