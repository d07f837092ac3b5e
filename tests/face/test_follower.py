from itertools import groupby

import cv2
import numpy as np
import pytest
from tests.face.scenes import averaged_head, eyes_px, film, first_image, ids, scene

from gazeline.errors import GazelineError
from gazeline.face.follower import FaceFollower
from gazeline.sources.frame import Frame


@pytest.mark.parametrize("speed_px_s", [20, 300], ids=["slowly", "quickly"])
def test_a_moving_face_is_followed_without_lag(woman, speed_px_s):
    frames = film(FaceFollower(), lambda time_s: scene((woman, 170 + speed_px_s * time_s, 240, 160)), 1)
    assert ids(frames) == {(0,)}
    for time_s, (face,) in frames:
        assert eyes_px(face)[0] == pytest.approx(170 + speed_px_s * time_s, abs=1.5)


@pytest.mark.parametrize(("gone_s", "face_id"), [(1.9, 0), (3.0, 1)])
def test_a_face_returns_within_half_a_second_and_keeps_its_id_under_two(woman, gone_s, face_id):
    def image_at(time_s):
        if time_s < 0.5:
            return scene((woman, 150, 240, 160))
        return scene() if time_s < 0.5 + gone_s else scene((woman, 480, 200, 120))

    frames = film(FaceFollower(), image_at, gone_s + 1.2)
    assert ids(frames, 0.5, 0.5 + gone_s) == {()}
    assert ids(frames, gone_s + 1) == {(face_id,)}


def test_someone_else_does_not_inherit_the_id(woman, man):
    def image_at(time_s):
        return scene((woman, 150, 240, 160)) if time_s < 0.5 else scene(*[(man, 480, 200, 160)] * (time_s > 1.5))

    assert ids(film(FaceFollower(), image_at, 2.2), 2) == {(1,)}


@pytest.mark.parametrize("max_faces", [1, 2])
@pytest.mark.parametrize("back_px", [120, 150])
def test_people_who_cross_keep_their_ids(woman, man, max_faces, back_px):
    def places_px(time_s):
        return {"man": (120 + 160 * time_s, 235), "woman": (520 - 160 * time_s, 245)}

    def image_at(time_s):
        return scene((woman, *places_px(time_s)["woman"], back_px), (man, *places_px(time_s)["man"], 160))

    frames = film(FaceFollower(max_faces), image_at, 2.6)
    owners = {}
    for time_s, faces in frames:
        for face in faces:
            if near := [name for name, at in places_px(time_s).items() if abs(eyes_px(face)[0] - at[0]) < 20]:
                owners[face.face_id] = owners.get(face.face_id, set(near)) & set(near)
    assert sorted(owners) == list(range(max_faces))
    assert all(len(names) == 1 for names in owners.values())
    assert len(frames[-1][1]) == max_faces


@pytest.mark.parametrize("passer_by", ["m_african", "f_easian"])
def test_the_main_person_keeps_their_id_when_someone_walks_past_in_front(data, woman, passer_by):
    def image_at(time_s):
        return scene((woman, 320, 240, 160), (averaged_head(data, passer_by), -250 + 450 * time_s, 240, 185))

    frames = film(FaceFollower(), image_at, 2.5)
    assert all(
        eyes_px(face)[0] == pytest.approx(320, abs=30) for _, faces in frames for face in faces if face.face_id == 0
    )
    assert ids(frames, 2.2) == {(0,)}


def test_in_the_background_a_clearly_nearer_face_comes_first_after_a_second(woman, man):
    def image_at(time_s):
        return scene((woman, 150, 240, 50), *[(man, 450, 240, 68)] * (time_s > 0.6))

    frames = film(FaceFollower(), image_at, 2.4)
    assert ids(frames, 0, 1.6) == {(0,)}
    assert ids(frames, 2.1) == {(1,)}
    assert frames[-1][1][0].onlooker


def test_a_slightly_nearer_face_does_not_take_over(woman, man):
    def image_at(time_s):
        return scene((woman, 170, 240, 160), *[(man, 470, 240, 168)] * (time_s > 0.3))

    assert ids(film(FaceFollower(), image_at, 2.2)) == {(0,)}


def test_a_seated_user_gives_way_to_nobody_and_gets_the_seat_back_from_a_nearer_onlooker(woman, man):
    def image_at(time_s):
        return scene(*[(woman, 150, 240, 130)] * (not 2 < time_s < 5), *[(man, 450, 240, 190)] * (time_s > 0.3))

    frames = film(FaceFollower(), image_at, 5.7)
    assert (ids(frames, 0, 2), ids(frames, 2.5, 5), ids(frames, 5.5)) == ({(0,)}, {(1,)}, {(2,)})
    assert {(face.face_id, face.onlooker) for _, faces in frames for face in faces} == {
        (0, False),
        (1, True),
        (2, False),
    }


def test_a_poster_never_becomes_the_user(woman, man):
    def image_at(time_s):
        return scene((man, 540, 100, 60), *[(woman, 250, 260, 170)] * (not 1 < time_s < 4))

    frames = film(FaceFollower(), image_at, 5.7)
    seen = [(eyes_px(face)[0] > 450, face.face_id, face.onlooker) for _, faces in frames for face in faces]
    assert {(face_id, onlooker) for poster, face_id, onlooker in seen if poster} == {(1, True)}
    assert seen[-1] == (False, 2, False)


def test_a_user_who_sits_down_before_a_poster_becomes_the_user(woman, man):
    def image_at(time_s):
        return scene((man, 540, 100, 60), *[(woman, 250, 260, 170)] * (time_s > 0.7))

    (face,) = film(FaceFollower(), image_at, 2.4)[-1][1]
    assert (face.face_id, face.onlooker) == (1, False)


def test_someone_far_away_has_an_empty_seat_once_they_move_and_yields_it_to_a_sitter(woman, man):
    def image_at(time_s):
        return scene((man, 480 + 20 * min(time_s, 1), 200, 60), *[(woman, 200, 260, 170)] * (time_s > 1.5))

    frames = film(FaceFollower(), image_at, 2.2)
    states = [(faces[0].face_id, faces[0].onlooker) for _, faces in frames]
    assert frames[0][1][0].origin_mm[2] > 1300
    assert [state for state, _ in groupby(states)] == [(0, True), (0, False), (1, False)]


@pytest.mark.parametrize(("first_moves_px", "user"), [(0, 1), (20, 0)], ids=["portrait", "person"])
def test_a_near_face_that_never_moves_yields_to_a_person_after_half_a_minute(woman, man, first_moves_px, user):
    follower = FaceFollower()
    for time_s in range(36):
        first = man, 480 + first_moves_px * (time_s > 1), 200, 110
        image = scene(first, *[(woman, 170 + 30 * (time_s > 30), 260, 170)] * (time_s > 25))
        (face,) = follower.observe(Frame.from_image(image, float(time_s)))
        assert time_s > 29 or face.face_id == 0
    assert (face.face_id, face.onlooker) == (user, False)


def test_a_hand_or_a_lamp_does_not_change_the_id(woman):
    def image_at(time_s):
        image = scene((woman, 320, 240, 180))
        if 0.3 < time_s < 0.7:
            image[200:330, 240:315] = (140, 160, 210)
        return image // 4 if time_s > 0.9 else image

    assert ids(film(FaceFollower(), image_at, 1.2)) == {(0,)}


def test_a_face_that_slides_out_of_the_frame_is_not_clear_and_then_gone(woman):
    frames = film(FaceFollower(), lambda time_s: scene((woman, 150 - 180 * time_s, 240, 180)), 1.5)
    assert all(faces[0].clear for time_s, faces in frames if time_s < 0.4)
    assert not any(face.clear for time_s, faces in frames if time_s > 0.7 for face in faces)
    assert ids(frames, 1.3) == {()}


def test_a_change_of_size_midway_keeps_id_and_place(demo_clip):
    image = first_image(demo_clip)
    frames = film(FaceFollower(), lambda time_s: image if time_s < 0.3 else cv2.resize(image, (960, 720)), 0.6)
    assert ids(frames) == {(0,)}
    assert np.ptp([faces[0].origin_mm for _, faces in frames], axis=0).max() < 6


@pytest.mark.parametrize(("rate_hz", "first_lit", "gain"), [(10, 1, 0), (15, 1, 0.02), (24, 0, 0), (60, 1, 0.02)])
def test_with_every_other_frame_dark_the_lit_ones_find_the_face(woman, rate_hz, first_lit, gain):
    lit, follower, found = scene((woman, 320, 240, 160)), FaceFollower(), []
    dark = cv2.add((lit * gain).astype(np.uint8), np.random.default_rng(0).integers(0, 6, lit.shape, np.uint8))
    for index in range(30):
        faces = follower.observe(Frame.from_image(lit if index % 2 == first_lit else dark, index / rate_hz))
        found += [[(face.face_id, face.clear) for face in faces]] * (index % 2 == first_lit)
    assert found.count([(0, True)]) >= 0.9 * len(found)


def test_a_clip_that_cuts_at_every_frame_gives_the_faces_that_stills_do(woman, man):
    rng, follower, found = np.random.default_rng(0), FaceFollower(), []
    for index in range(20):
        place_px, height_px = rng.uniform((110, 110), (530, 370)), rng.uniform(50, 200)
        image = scene(*[((woman, man)[rng.integers(2)], *place_px, height_px)] * (index % 7 != 3))
        faces = follower.observe(Frame.from_image(image, index / 30))
        found += [any(np.hypot(*(eyes_px(face) - place_px)) < 6 for face in faces)] * (index % 7 != 3)
    assert np.mean(found) >= 0.9


@pytest.mark.parametrize("count", [0, -1, 33])
def test_an_impossible_number_of_faces_is_refused(count):
    with pytest.raises(GazelineError, match=f"between 1 and 32, not {count}"):
        FaceFollower(count)
