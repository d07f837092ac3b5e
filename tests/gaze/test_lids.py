from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gazeline.gaze.lids import SHUT_OPENNESS, LidWatcher

BLINK = [0.8, 0.4, 0.1, 0.1, 0.3, 0.5, 0.7, 0.85, 0.95]
SECOND = [1.0] * 30


def read(watcher, time_s, gaps_mm, face_id=0, eye="both", from_mesh=False, readable_deg=0):
    """An eye is hard to read once its lids are under 3 mm apart."""
    gaps_mm = np.broadcast_to(np.asarray(gaps_mm, float), 2)
    face = SimpleNamespace(face_id=face_id, time_s=time_s, lid_gaps_mm=gaps_mm if from_mesh else None)
    estimate = SimpleNamespace(
        lid_gaps_mm=None if from_mesh else gaps_mm,
        openness=np.ones(2),
        eye_uncertainty_deg=np.where(gaps_mm < 3, 20, 5),
    )
    return watcher.read(face, estimate, eye, readable_deg)


def watch(shares, usual_mm=9.0, rate_hz=30, **options):
    watcher = LidWatcher()
    return [read(watcher, i / rate_hz, np.multiply(share, usual_mm), **options) for i, share in enumerate(shares)]


def phases(shares, **options):
    return [lids.phase for lids in watch(shares, **options)]


@pytest.mark.parametrize("from_mesh", [False, True])
def test_a_blink_is_doubted_from_its_first_frame_and_lasts_until_the_lids_are_up(from_mesh):
    seen = phases(SECOND + BLINK + SECOND, from_mesh=from_mesh)
    assert seen[30:39] == ["falling"] * 2 + ["blink"] * 7
    assert set(seen[:30] + seen[40:]) == {"steady"}


def test_lids_that_come_straight_back_have_blinked_though_they_never_met():
    assert "blink" in phases([*SECOND, 0.7, 0.45, 0.45, 0.7, 0.9, *SECOND])


def test_eyes_held_shut_stay_a_blink_and_are_as_open_as_ever_afterwards():
    seen = watch(SECOND + [0.3] * 1800 + SECOND)
    assert {lids.phase for lids in seen[30:1830]} == {"blink"}
    assert (seen[-1].phase, seen[-1].openness.tolist()) == ("steady", [1, 1])


@given(st.floats(0.4, 0.9), st.sampled_from([10, 15, 30, 60]))
def test_a_look_down_is_no_blink_and_is_soon_believed(share, rate_hz):
    seen = phases([1] * rate_hz + [share] * rate_hz + [1] * rate_hz, rate_hz=rate_hz)
    assert "blink" not in seen
    assert set(seen[rate_hz + rate_hz // 4 + 1 :]) == {"steady"}


def test_a_blink_that_ends_in_a_look_down_ends():
    assert set(phases([*SECOND, 0.5, 0.1, 0.1, 0.4] + [0.55] * 30)[-20:]) == {"steady"}


@given(st.floats(5, 13), st.floats(0.35, 0.7))
def test_openness_is_the_share_of_that_persons_own_gap(usual_mm, share):
    seen = watch(SECOND * 20 + [share] * 60, usual_mm)
    assert seen[599].openness == pytest.approx([1, 1], abs=0.06)
    assert seen[-1].openness == pytest.approx([share, share], abs=0.05)


def test_a_wink_is_a_blink_only_for_a_profile_of_that_eye():
    wink = [(1, 1)] * 30 + [(0.05, 1)] * 5
    assert set(phases(wink)) == set(phases(wink, eye="left")) == {"steady"}
    assert phases(wink, eye="right")[-1] == "blink"


def test_only_the_face_that_blinked_has_blinked():
    watcher = LidWatcher()
    seen = [[read(watcher, i / 30, 9 * share, 0), read(watcher, i / 30, 9, 1)] for i, share in enumerate([1, *BLINK])]
    assert "blink" in {first.phase for first, _ in seen}
    assert {second.phase for _, second in seen} == {"steady"}


def test_stills_leave_no_trace_and_are_judged_by_a_typical_gap():
    watcher = LidWatcher()
    seen = [read(watcher, None, gap_mm) for gap_mm in (10, 3.75, 0.5)]
    assert {lids.phase for lids in seen} == {"steady"}
    assert [lids.openness[0] for lids in seen[:2]] == [1, 0.5]
    assert seen[2].openness.max() < SHUT_OPENNESS


def test_shut_eyes_are_still_shut_after_their_face_was_missed():
    watcher = LidWatcher()
    for time_s, gap_mm in (0, 9), (0.03, 9), (0.06, 2.7):
        read(watcher, time_s, gap_mm)
    assert read(watcher, 1.0, 2.7).phase == "blink"


def test_noise_does_not_draw_out_a_look_down():
    shares = np.random.default_rng(0).normal(0.65, 0.03, 300)
    assert phases([*SECOND, *shares])[60:].count("falling") < 15


def test_narrow_eyes_that_calibration_could_read_do_not_blink_by_looking_down():
    down = SECOND + [0.32] * 30
    assert phases(down)[-1] == "blink"
    assert "blink" not in phases(down, readable_deg=22)
