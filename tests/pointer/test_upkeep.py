"""Learning from clicks, through the sink and a real Tracker whose model is simulated."""

from dataclasses import replace

import numpy as np
import pytest
from tests.calibration.simulation import FRAME, SEAT_MM, User, profile_of, simulated_tracker
from tests.pointer.simulation import FakeMouse

from gazeline.calibration.correction import calibration_of
from gazeline.calibration.store import named_path
from gazeline.geometry.angles import head_rotation
from gazeline.pointer.settings import PointerSettings
from gazeline.pointer.sink import PointerSink

LEARNING = PointerSettings(None, learn_real_clicks=True)


class Desk:
    def __init__(self, seed, settings=LEARNING):
        self.rng = np.random.default_rng(seed)
        self.user, self.mouse, self.tracker = User(rng=self.rng), FakeMouse(), simulated_tracker()
        self.tracker.profile = profile_of(self.user, named_path("desk"))
        self.sink = PointerSink(self.tracker, None, mouse=self.mouse)
        self.sink.configure(settings)
        self.time_s, self.seat_mm = 0.0, SEAT_MM

    def knock(self):
        """The camera turns by 3°, and slips so far that the gaze lands 3° off. The turn alone would do little harm."""
        way = self.rng.uniform(0, 2 * np.pi)
        turn, screen = head_rotation(*np.radians([3 * np.cos(way), 3 * np.sin(way)])), self.user.screen
        slip_mm = np.tan(np.radians(3)) * SEAT_MM[2] * np.array([np.cos(way), np.sin(way), 0])
        self.user.screen = replace(screen, centre_mm=turn @ (screen.centre_mm + slip_mm), axes=screen.axes @ turn.T)
        self.seat_mm = turn @ (self.seat_mm + slip_mm)

    def look(self, point_px, seconds, noise_deg=1.5, **how):
        self.user.noise_deg = noise_deg
        for _ in range(round(seconds * 15)):
            self.time_s += 1 / 15
            observation = self.user.look(point_px, self.seat_mm, time_s=self.time_s, **how)[0]
            tracked = self.tracker.from_observations(replace(FRAME, time_s=self.time_s), [observation])
            self.sink.write(tracked)
        return tracked

    def place(self):
        return tuple(self.rng.integers(50, (1800, 1030)).tolist())

    def click_by_hand(self, count, elsewhere=lambda number: number % 5 == 1):
        for number in range(count):
            self.mouse.at_px = self.place()
            self.look(self.place() if elsewhere(number) else self.mouse.at_px, 0.7)
            self.mouse.pressed_by_hand.append(True)
            self.look(self.mouse.at_px, 0.07)

    def error_px(self):
        places_px = [(x, y) for x in (400, 960, 1500) for y in (300, 540, 780)]
        return np.mean([np.linalg.norm(self.look(at, 0.07, 0).samples[0].screen_px - at) for at in places_px])


@pytest.mark.parametrize("seed", range(1000, 1002))
def test_twenty_clicks_remove_two_thirds_of_a_knock_though_one_in_five_is_made_looking_elsewhere(seed):
    desk = Desk(seed)
    desk.click_by_hand(14 * (seed % 2))
    desk.knock()
    knocked_px = desk.error_px()
    assert knocked_px > 90
    desk.click_by_hand(20)
    assert desk.error_px() < knocked_px / 3


def test_placed_clicks_teach_it_too():
    desk = Desk(1003, PointerSettings("both", "blink"))
    desk.knock()
    knocked_px = desk.error_px()
    for number in range(20):
        # The chin starts high, or a nod would bow the head so far that this model's shut eyes were only unsure.
        target_px, turn_deg = desk.place(), np.array([0, 22.0])
        desk.look(target_px, 0.7, turn_deg=turn_deg)
        for _ in range(3):
            turn_deg -= np.subtract(target_px, desk.mouse.at_px) / 20
            desk.look(target_px, 0.27, turn_deg=turn_deg)
        gaze_px = np.add(target_px, desk.rng.normal(0, 130, 2)) if number % 5 == 1 else target_px
        desk.look(gaze_px, 0.5, turn_deg=turn_deg)
        desk.look(gaze_px, 0.9, turn_deg=turn_deg, openness=0)
        desk.look(gaze_px, 0.27, turn_deg=turn_deg)
    assert len(desk.mouse.events) == 20
    assert desk.error_px() < knocked_px / 3


def test_clicks_that_do_not_agree_change_nothing():
    desk = Desk(1004)
    before_px = desk.error_px()
    desk.click_by_hand(20, elsewhere=lambda number: True)
    assert desk.error_px() == before_px


def test_a_good_calibration_is_left_about_as_good():
    desk = Desk(1007)
    before_px = desk.error_px()
    desk.click_by_hand(14)
    assert desk.error_px() < before_px + 10


def test_real_clicks_teach_nothing_unless_that_is_turned_on():
    desk = Desk(1005, PointerSettings(None))
    desk.knock()
    knocked_px = desk.error_px()
    desk.click_by_hand(6)
    assert desk.error_px() == knocked_px


def test_what_was_learnt_is_not_stored_but_can_be_kept_or_undone(home):
    desk = Desk(1006)
    stored = desk.tracker.profile
    desk.knock()
    knocked_px = desk.error_px()
    desk.click_by_hand(8)
    assert desk.error_px() < knocked_px / 2
    assert desk.tracker.profile is stored
    assert not [path for path in home.rglob("*") if path.is_file()]

    learnt_deg = desk.look((0, 0), 0.07).correction.calibration.drift_deg
    assert calibration_of(desk.sink.learnt_in(stored)).drift_deg == pytest.approx(learnt_deg)
    desk.sink.undo_learning()
    assert desk.error_px() == pytest.approx(knocked_px)
