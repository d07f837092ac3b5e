"""Who gets the profile, and how far it is trusted, as people come and go. The faces are the averaged ones."""

from dataclasses import replace
from itertools import count, pairwise
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from tests.calibration.simulation import FRAME, User, profile_of, simulated_tracker
from tests.face.scenes import averaged_head, scene

from gazeline.calibration.camera_identity import CameraIdentity
from gazeline.calibration.profile import Profile
from gazeline.calibration.shots import Display, Shot
from gazeline.sources.frame import Frame
from gazeline.tracker import Tracker

RATE_HZ = 5
SEAT, POSTER, BESIDE = (300, 240, 170), (540, 90, 60), (520, 220, 210)
WALL = scene()


@pytest.fixture(scope="module")
def people(data):
    return [averaged_head(data, name) for name in ("f_white", "m_african", "f_easian")]


@pytest.fixture(scope="module")
def tracker(people):
    """With a profile of the first person that is surer of itself than the model is."""
    tracker = Tracker(device="cpu")
    tracked = tracker.track(Frame.from_image(scene((people[0], *SEAT))))
    face = tracked.faces[0]
    shots = [Shot(face.observation, face.estimate, point_px=(960 + step, 300)) for step in range(12)]
    camera = CameraIdentity.of(tracked.frame)
    tracker.profile = Profile("desk", tuple(shots), tracker.model.fingerprint, camera, Display((1920, 1080)))
    return tracker


@pytest.fixture
def show(tracker):
    """Shows a picture for so many seconds, and gives the results."""
    tracker.reset()
    clock = count()
    return lambda image, seconds: [
        tracker.track(Frame.from_image(image, next(clock) / RATE_HZ)) for _ in range(round(seconds * RATE_HZ))
    ]


def states(results):
    """The different (face_id, what the profile does) of the first rows."""

    def state(tracked):
        if not tracked.faces:
            return None
        sample, estimate = tracked.samples[0], tracked.faces[0].estimate
        if sample.screen_px is None:
            return sample.face_id, "no point"
        assert tracked.user_id == sample.face_id
        assert tracked.needs_check == (sample.uncertainty_deg >= estimate.uncertainty_deg)
        return sample.face_id, "doubted" if tracked.needs_check else "trusted"

    return set(map(state, results))


def test_a_short_absence_changes_nothing(show, people):
    user = scene((people[0], *SEAT))
    assert states(show(user, 1)) == {(0, "trusted")}
    assert {tracked.user_id for tracked in show(WALL, 1.6)} == {0}
    assert states(show(user, 0.4)) == {(0, "trusted")}


def test_a_user_who_returns_under_another_light_is_doubted_until_a_check_passes(show, tracker, people):
    show(scene((people[0], *SEAT)), 1)
    empty = show(WALL, 3)
    assert (states(empty), empty[-1].user_id, empty[-1].needs_check) == ({None}, None, False)
    back = (scene((people[0], 380, 245, 195)) * np.linspace(0.3, 0.8, 640)[:, None]).astype(np.uint8)
    assert states(show(back, 1)) == {(1, "doubted")}
    tracker.check_passed(0)
    assert states(show(back, 0.2)) == {(1, "doubted")}
    tracker.check_passed(1)
    assert states(show(back, 0.2)) == {(1, "trusted")}


@pytest.mark.parametrize("empty_s", [1, 3])
def test_someone_else_in_the_seat_gets_another_id_and_a_doubted_point(show, people, empty_s):
    show(scene((people[0], *SEAT)), 1)
    show(WALL, empty_s)
    results = show(scene((people[1], *SEAT)), 1.6)
    assert states(results) <= {(1, "no point"), (1, "doubted")}
    assert states(results[-2:]) == {(1, "doubted")}


def test_a_poster_gets_no_point_and_yields_to_whoever_sits_down(show, people):
    poster = people[1], *POSTER
    assert states(show(scene(poster), 1)) == {(0, "no point")}
    assert states(show(scene(poster, (people[0], *SEAT)), 1)[2:]) == {(1, "trusted")}
    assert states(show(scene(poster), 3)) <= {None, (0, "no point")}


def test_a_picture_behind_the_users_head_does_not_keep_their_seat(show, people):
    picture = people[1], 300, 240, 95
    show(scene(picture, (people[0], *SEAT)), 1)
    show(WALL, 2.4)
    show(scene(picture), 1.4)
    assert states(show(scene((people[1], 90, 100, 95), (people[0], *SEAT)), 1)[3:]) == {(2, "doubted")}


def test_an_onlooker_gets_the_profile_only_by_taking_the_empty_seat(show, people):
    user, onlooker = (people[0], 170, 240, 150), people[1]
    show(scene(user), 0.8)
    assert states(show(scene(user, (onlooker, *BESIDE)), 2)) == {(0, "trusted")}
    assert states(show(scene((onlooker, *BESIDE)), 3)[2:]) == {(1, "no point")}
    for share in np.linspace(0, 1, 8):
        results = show(scene((onlooker, *(share * np.subtract(user[1:], BESIDE) + BESIDE))), 0.2)
    assert states(results) == {(1, "doubted")}


@pytest.mark.parametrize("seed", range(2))
def test_a_lone_seated_face_is_always_found_and_no_id_spans_a_long_absence(show, people, seed):
    rng, seen_s = np.random.default_rng(seed), {}
    for _ in range(6):
        head = people[rng.integers(3)], *rng.uniform((150, 170, 100), (490, 310, 220))
        image = cv2.convertScaleAbs(scene(head), alpha=rng.uniform(0.35, 1.2))
        results = show(image, 1.2)
        assert all(tracked.faces for tracked in results[RATE_HZ - 1 :])
        for sample in (face.sample for tracked in results for face in tracked.faces):
            seen_s.setdefault(sample.face_id, []).append(sample.time_s)
        show(WALL * rng.integers(2, dtype=np.uint8), rng.choice([0, 0.4, 1.4, 1.8, 2, 2.2, 3]))
    assert max(later - earlier for times_s in seen_s.values() for earlier, later in pairwise(times_s)) <= 2


def test_a_knocked_camera_calls_for_a_check_but_a_moving_user_or_a_lamp_does_not(show, people):
    room = cv2.resize(np.random.default_rng(0).integers(40, 200, (15, 20, 3), np.uint8), (640, 480), interpolation=0)

    def seated(x_px):
        head = scene((people[0], x_px, 240, 170))
        return np.where((head == WALL).all(2, keepdims=True), room, head)

    assert states(show(seated(300), 0.8) + show(seated(330), 0.8) + show(seated(330) // 2, 0.8)) == {(0, "trusted")}
    assert states(show(np.roll(seated(330), 30, 0), 1.2)[-2:]) == {(0, "doubted")}


class TestWithSimulatedFaces:
    @pytest.fixture
    def tracker(self):
        tracker = simulated_tracker()
        tracker.profile = profile_of(camera=CameraIdentity.of(FRAME, "Desk camera"))
        return tracker

    def look(self, tracker, time_s, user=None, face_id=0):
        observation = replace((user or User()).look((960, 540), time_s=time_s)[0], face_id=face_id)
        return tracker.from_observations(replace(FRAME, time_s=time_s), [observation])

    def test_whoever_comes_to_a_seat_that_was_empty_from_the_start_is_doubted(self, tracker):
        tracker.from_observations(replace(FRAME, time_s=0.0), [])
        assert self.look(tracker, 2.5).needs_check

    def test_a_glimpse_before_the_user_is_found_costs_them_no_check(self, tracker):
        self.look(tracker, 0)
        assert not self.look(tracker, 0.4, face_id=1).needs_check

    def test_a_camera_that_was_lost_does_not_start_trusting_afresh(self, tracker):
        tracker.begin(camera := SimpleNamespace(name="Desk camera", live=True))
        assert not self.look(tracker, 0).needs_check
        tracker.begin(camera)
        assert self.look(tracker, 60, face_id=1).needs_check

    def test_another_camera_gets_no_smaller_uncertainty(self, tracker):
        assert self.look(tracker, 0).samples[0].uncertainty_deg < 3
        tracker.begin(SimpleNamespace(name="Laptop camera", live=True))
        assert self.look(tracker, 0).samples[0].uncertainty_deg == 3

    def test_a_profile_is_kept_from_sources_outside_its_scope(self, tracker):
        tracker.use_profile(tracker.profile, lambda profile, source: source.live)
        tracker.begin(SimpleNamespace(name="film.mp4", live=False))
        tracked = self.look(tracker, 0)
        assert (tracked.correction, tracked.samples[0].screen_px, tracked.samples[0].uncertainty_deg) == (None, None, 3)
        tracker.begin(SimpleNamespace(name="Desk camera", live=True))
        assert self.look(tracker, 0).samples[0].screen_px == pytest.approx((960, 540), abs=50)

    def test_drift_moves_the_point_for_this_user_only(self, tracker):
        drifted = User(bias_deg=(5, -4), noise_deg=0)
        before_px = self.look(tracker, 0, drifted).samples[0].screen_px
        tracker.use_drift([drifted.shot((500, 300)), drifted.shot((1400, 800))])
        assert abs(before_px[0] - 960) > 100
        assert self.look(tracker, 1, drifted).samples[0].screen_px == pytest.approx((960, 540), abs=25)
        assert self.look(tracker, 5, drifted, face_id=1).samples[0].screen_px == pytest.approx(before_px)
