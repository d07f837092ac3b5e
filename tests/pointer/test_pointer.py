"""The pointer in a closed loop with simulated people. `benchmarks accuracy pointer` runs more, on other seeds."""

import numpy as np
import pytest
from tests.pointer.simulation import MONITOR, Person, trials

from gazeline.pointer.fixation import FixationFinder
from gazeline.pointer.lids import Lids
from gazeline.pointer.pointer import LOST_S, YIELD_S
from gazeline.sample import GazeSample

MODES = ["both", "gaze", "head"]
HERE_PX, THERE_PX = (500, 400), (1300, 700)


def kinds(person):
    return [kind for kind, _ in person.mouse.events]


def test_eyes_and_head_click_24_pixels_nine_times_in_ten_within_three_seconds():
    hits, seconds = trials(range(1000, 1010), "both", 24)
    assert hits.mean() >= 0.9
    assert np.median(seconds) <= 3


def test_the_eyes_alone_click_40_pixels_nine_times_in_ten():
    assert trials(range(1000, 1010), "gaze", 40, targets=4)[0].mean() >= 0.9


@pytest.mark.parametrize(
    ("mode", "click", "rate_hz"), [("head", "dwell", 30), ("both", "blink", 30), ("gaze", "blink", 15)]
)
def test_the_other_ways_click_too(mode, click, rate_hz):
    assert trials(range(1000, 1004), mode, 40, targets=4, click=click, rate_hz=rate_hz)[0].mean() >= 0.8


@pytest.mark.parametrize("mode", MODES)
def test_five_minutes_of_reading_click_nothing(mode):
    person = Person(1000, mode)
    for words_per_minute in 150, 220, 300:
        person.read(100, words_per_minute)
    assert not person.mouse.events
    assert not person.lessons, "the palette was clicked"


@pytest.mark.parametrize("mode", MODES)
def test_a_reader_who_stops_to_think_and_shifts_in_their_seat_sets_nothing_off(mode):
    person = Person(1014, mode)
    for x_px in range(400, 1200, 80):
        person.look_at((x_px, 500))
        person.wait(0.25)
    person.wait(1.5)
    person.turn_head((4, 0), 0.4)
    person.wait(3)
    assert not (person.mouse.events or person.magnified or person.pointer.feedback.ring)
    person.select(THERE_PX, 40)
    assert kinds(person) == ["left"], "a look off the line must still click"


@pytest.mark.parametrize(("mode", "most"), [("both", 0), ("head", 0), ("gaze", 1)])
def test_a_long_stare_does_not_go_on_clicking(mode, most):
    person = Person(1001, mode)
    person.wait(20)
    assert len(person.mouse.events) <= most


@pytest.mark.parametrize("mode", MODES)
def test_without_a_way_to_click_it_only_moves(mode):
    person = Person(1002, mode, click=None)
    person.select(HERE_PX, patience_s=5)
    person.shut_eyes(1)
    person.shut_eyes(4)
    assert np.linalg.norm(np.subtract(person.mouse.at_px, HERE_PX)) < (200 if mode == "gaze" else 30)
    assert not (person.mouse.events or person.requests or person.magnified or person.pointer.feedback.ring)


@pytest.mark.parametrize("status", ["no_face", "unsure"])
@pytest.mark.parametrize("mode", MODES)
def test_a_lost_or_unsure_face_moves_nothing(mode, status):
    person = Person(1003, mode)
    person.status = status
    person.wait(0.1)
    before_px = person.mouse.at_px
    person.look_at(HERE_PX)
    person.turn_head((5, 5), 0.4)
    person.wait(4)
    assert (person.mouse.at_px, person.mouse.events) == (before_px, [])
    assert person.pointer.feedback.face_lost


@pytest.mark.parametrize("mode", MODES)
def test_someone_who_nods_to_a_visitor_clicks_nothing(mode):
    person = Person(1004, mode)
    person.look_at((2600, 500), relax=False)
    person.turn_head((35, 0), 0.5)
    for nod_deg in 4, -4, 4, -4:
        person.wait(2)
        person.turn_head((0, nod_deg), 0.3)
    assert not person.mouse.events
    assert not person.lessons


@pytest.mark.parametrize(("seconds", "clicks"), [(0.5, 0), (0.9, 1), (2.5, 0), (10, 0)])
def test_only_a_blink_of_a_deliberate_length_clicks(seconds, clicks):
    person = Person(1005, click="blink")
    person.shut_eyes(seconds)
    assert kinds(person) == ["left"] * clicks


@pytest.mark.parametrize(
    "openness",
    [
        [0.1] * 10 + [0.7] * 12,  # One slow blink, as on real footage.
        [0.1] * 8 + [0.7] * 7 + [0.1] * 8 + [0.7] * 7,
    ],
)
def test_lids_that_reopen_slowly_or_blink_twice_are_no_long_blink(openness):
    lids = Lids()
    samples = [GazeSample(frame=0, status="blink", left_openness=each, right_openness=each) for each in openness]
    samples += [GazeSample(frame=0, status="ok")] * 3
    assert not any(lids.add(number / 25, sample) for number, sample in enumerate(samples))


def test_a_long_blink_acts_where_the_eyes_were_before_they_shut():
    person = Person(1015, "gaze", "blink")
    person.look_at(HERE_PX)
    person.wait(1.5)
    person.status = "blink"
    person.wait(1)
    person.status, person.eyes_px = None, np.array(THERE_PX)
    assert person.wait(1, lambda: person.seen.magnifier)
    assert np.linalg.norm(np.subtract(person.seen.magnifier.centre_px, HERE_PX)) < 200


@pytest.mark.parametrize("mode", MODES)
def test_the_real_mouse_takes_over_at_once_and_gives_back_later(mode):
    person = Person(1006, mode)
    person.look_at(HERE_PX)
    person.turn_head((-6, 0), 1.5)
    person.mouse.at_px = (1700, 100)
    assert not person.wait(YIELD_S - 0.1, lambda: person.mouse.at_px != (1700, 100))
    assert not person.mouse.events
    person.select(THERE_PX, 40)
    assert abs(np.subtract(person.mouse.events[0][1], THERE_PX)).max() < 40


@pytest.mark.parametrize("mode", MODES)
def test_the_palette_gives_one_double_click_one_right_click_and_a_drag(mode):
    person = Person(1007, mode)
    for action in "double", "right", "drag":
        person.choose(action)
        person.select(HERE_PX, 40)
    assert person.pointer.feedback.dragging
    person.select(THERE_PX, 40)
    person.select(HERE_PX, 40)
    assert kinds(person) == ["double", "right", "press", "release", "left"]
    places_px = np.array([place_px for _, place_px in person.mouse.events])
    assert abs(places_px - [HERE_PX, HERE_PX, HERE_PX, THERE_PX, HERE_PX]).max() < 40


@pytest.mark.parametrize(
    "mishap",
    [
        lambda person: person.shut_eyes(LOST_S + 0.2, "no_face"),
        lambda person: person.shut_eyes(LOST_S + 0.2, "unsure"),
        lambda person: person.shut_eyes(LOST_S + 0.2),
        lambda person: setattr(person, "face_id", 1),
        lambda person: setattr(person.mouse, "at_px", (5, 5)),
        lambda person: person.mouse.pressed_by_hand.append(False),
        lambda person: person.pointer.choose("pause"),
    ],
)
def test_a_held_button_is_released(mishap):
    person = Person(1008)
    person.pointer.choose("drag")
    person.select(HERE_PX)
    assert person.mouse.down
    mishap(person)
    person.wait(0.3)
    assert kinds(person) == ["press", "release"]


def test_after_a_drag_has_ended_by_itself_the_next_click_is_plain():
    person = Person(1008)
    person.pointer.choose("drag")
    person.select(HERE_PX)
    person.wait(61)
    person.select(THERE_PX)
    assert kinds(person) == ["press", "release", "left"]


def attend(person, point_px, seconds):
    """With the head alone, the user steers the dot that stands in for the pointer."""
    person.look_at(point_px, relax=person.mode != "head")
    if person.mode == "head":
        person.turn_head((point_px - MONITOR.centre_px) / 48 - person.head_goal_deg, 0.5)
    person.wait(seconds)
    if person.click_by == "blink":
        person.shut_eyes(0.9)


@pytest.mark.parametrize(("mode", "click"), [*((mode, "dwell") for mode in MODES), ("both", "blink")])
def test_a_paused_pointer_does_nothing_until_the_user_comes_back_to_resume(mode, click):
    person = Person(1009, mode, click)
    person.choose("pause")
    person.wait(4)
    assert person.pointer.state == "paused", "a look that stays on the button resumed"
    before_px = person.mouse.at_px
    attend(person, np.array(HERE_PX), 4)
    assert (person.mouse.at_px, person.mouse.events) == (before_px, [])
    attend(person, person.pointer.feedback.palette.centre_px("resume"), 3)
    assert person.pointer.state == "pointing"


def test_a_head_turned_to_a_visitor_beyond_the_palette_does_not_resume():
    person = Person(1016, "head")
    person.pointer.choose("pause")
    person.wait(1)
    person.turn_head((35, 0), 0.5)
    person.wait(6)
    assert person.pointer.state == "paused"


def test_one_stray_frame_does_not_end_a_long_rest():
    finder, rng = FixationFinder(MONITOR.px_per_deg), np.random.default_rng(0)
    for number in range(301):
        fixation = finder.add(number / 30, rng.normal(HERE_PX, 20) + np.array([0, 400]) * (number == 60))
    assert fixation.duration_s == pytest.approx(10)


@pytest.mark.parametrize("mode", MODES)
def test_scrolling_follows_a_look_to_the_bottom_or_top_and_rests_between(mode):
    person = Person(1010, mode)
    person.choose("scroll")
    person.select(HERE_PX, 40, lambda: person.pointer.state == "scrolling")
    for y_px, expected in (540, set()), (1030, {"down"}), (50, {"up"}):
        attend(person, np.array([960, y_px]), 0.8)
        person.mouse.events.clear()
        person.wait(2)
        assert set(kinds(person)) == expected
    assert abs(np.subtract(person.mouse.at_px, HERE_PX)).max() < 40
    attend(person, person.pointer.feedback.palette.centre_px("resume"), 2)
    assert person.pointer.state == "pointing"


def test_a_look_beside_the_magnifier_cancels_it():
    person = Person(1011, "gaze")
    person.look_at(HERE_PX)
    assert person.wait(4, lambda: person.seen.magnifier)
    person.look_at((150, 540))
    assert person.wait(2, lambda: not person.seen.magnifier)
    person.wait(5)
    assert (person.magnified, person.mouse.events) == (1, [])


def test_what_only_the_window_can_do_is_asked_of_it():
    person = Person(1012)
    for action in "drift", "calibrate", "move":
        person.choose(action)
    person.shut_eyes(4)
    assert (person.requests, person.mouse.events) == (["drift", "calibrate", "move", "rescue"], [])


def test_with_the_head_alone_shut_eyes_make_the_present_pose_the_middle():
    person = Person(1013, "head")
    person.turn_head((35, 0), 0.5)
    person.wait(1)
    assert person.mouse.at_px[0] > 1900
    person.shut_eyes(4)
    person.wait(2)
    assert abs(person.mouse.at_px - MONITOR.centre_px).max() < 30
    person.turn_head((-10, 0), 0.5)
    person.wait(1)
    assert person.mouse.at_px[0] == pytest.approx(480, abs=80)
