import pytest
from tests.ui.driving import pick, press


@pytest.fixture
def returned(desk):
    """The seat was empty for a while, and a face has just come to it."""
    desk.stay(1.5)
    assert desk.control.dialog is None
    desk.stay(2.5, None)
    desk.stay(0.5, 1)
    assert (desk.tracked.needs_check, desk.control.dialog) == (True, None)
    return desk


def test_the_owner_passes_with_one_look_and_no_hands(returned):
    returned.stay(1, 1)
    assert returned.control.dialog
    returned.stay(2.5, 1)
    assert (returned.tracked.needs_check, returned.control.dialog) == (False, None)
    assert returned.path.read_bytes() == returned.saved


def test_a_stranger_fails_is_told_what_to_do_and_is_not_asked_again(returned):
    for seconds in (6, 1.5, 1.5):
        returned.stay(seconds, 1, off_px=(returned.display.size_px[0] / 7, 0))
        assert (returned.tracked.needs_check, returned.control.dialog) == (True, None)
    assert [words for words in returned.said if "does not fit" in words] == returned.said[-1:]


def test_it_waits_for_a_stimulus_and_gives_way_to_one(returned):
    for _ in range(2):
        returned.host.set_stimulus(returned, True)
        returned.stay(2, 1)
        assert (returned.tracked.needs_check, returned.control.dialog) == (True, None)
        returned.host.set_stimulus(returned, False)
        returned.stay(1.5, 1)
        assert returned.control.dialog


def test_it_is_shown_during_a_recording_and_escape_puts_it_off_until_the_next_arrival(returned):
    returned.host.recording = True
    returned.stay(1, 1)
    press(returned.control.dialog, "Escape")
    returned.stay(1.5, 1)
    assert returned.control.dialog is None
    returned.stay(2.5, None)
    returned.stay(1.5, 2)
    assert returned.control.dialog


def test_it_can_be_turned_off(returned):
    pick(returned.control.menu, "Check whoever sits down")
    returned.stay(1.5, 1)
    assert returned.control.dialog is None


def test_a_monitor_that_is_plugged_in_leaves_the_profile_and_the_check_as_they_are(returned, qapp):
    correction = returned.tracked.correction
    qapp.screenAdded.emit(returned.monitor)
    returned.stay(0.2, 1)
    assert (returned.tracked.correction, returned.tracked.needs_check) == (correction, True)


def test_a_check_that_is_skipped_does_not_say_that_the_profile_is_someone_elses(returned):
    returned.stay(1, 1)
    press(returned.control.dialog, "Space")
    assert returned.control.dialog is None
    assert "desk is unchecked" in returned.said[-1]
