from dataclasses import replace

import numpy as np
import pytest
from tests.study.simulation import SCREEN_PX, score, simulate, steady

from gazeline.study.fixations import estimate_noise_px, find_fixations

HERE, THERE = (500, 400), (900, 700)


def spans(samples):
    return [(round(each.start_s, 2), round(each.end_s, 2), each.x_px, each.y_px) for each in find_fixations(samples)]


def noisy(points_px, seed=0):
    samples = steady((len(points_px) / 30, HERE))
    return replace(samples, points_px=points_px + np.random.default_rng(seed).normal(0, 30, points_px.shape))


def test_finds_nine_in_ten_through_noise_dropped_frames_and_blinks_and_invents_none():
    recordings = [simulate(120, seed) for seed in range(5)]
    found, invented = zip(*(score(find_fixations(each.samples), each.truth) for each in recordings), strict=True)
    assert np.mean(found) >= 0.9 and sum(invented) == 0


@pytest.mark.parametrize("rate_hz", [15, 60, 120])
def test_times_are_the_stamps_at_any_rate(rate_hz):
    assert spans(steady((0.4, HERE), (1, THERE), rate_hz=rate_hz)) == [(0, 0.4, *HERE), (0.4, 1.4, *THERE)]


@pytest.mark.parametrize(("seconds", "gap"), [(0.4, "no_face"), (0.4, "unsure"), (0.4, None), (0.6, "blink")])
def test_never_bridges_a_long_gap(seconds, gap):
    assert spans(steady((1, HERE), (seconds, gap), (1, HERE))) == [(0, 1, *HERE), (1 + seconds, 2 + seconds, *HERE)]


@pytest.mark.parametrize(("seconds", "gap"), [(0.1, None), (0.4, "blink"), (2 / 30, THERE)])
def test_dropped_frames_a_blink_or_a_glitch_leave_a_fixation_whole(seconds, gap):
    assert spans(steady((1, HERE), (seconds, gap), (1, HERE))) == [(0, round(2 + seconds, 2), *HERE)]


def test_the_doubt_while_lids_fall_ends_no_fixation_and_hides_none():
    stays = (1, HERE), (0.1, "unsure"), (1, HERE), (0.1, "unsure"), (14 / 30, "blink"), (1, HERE), (0.1, "unsure")
    assert spans(steady(*stays, (1, THERE))) == [(0, 3.67, *HERE), (3.77, 4.77, *THERE)]


@pytest.mark.parametrize(("cuts_s", "drift_px_per_s"), [((2, 4, 6, 8, 10), 0), ((), 25)])
def test_a_stare_that_markers_cut_or_that_drifts_is_not_taken_for_pursuit(cuts_s, drift_px_per_s):
    along_px = 500 + drift_px_per_s * np.arange(360) / 30
    for seed in range(20):
        found = find_fixations(noisy(np.column_stack([along_px, along_px * 0 + 500]), seed), cuts_s=cuts_s)
        assert sum(each.duration_s for each in found) > 11.5


def test_noise_seldom_breaks_a_stare_of_a_whole_minute():
    stares = [noisy(np.tile(HERE, (1800, 1)), seed) for seed in range(10)]
    assert sum(len(find_fixations(stare)) == 1 for stare in stares) >= 9
    assert [estimate_noise_px(stare) for stare in stares] == pytest.approx([30] * 10, rel=0.06)


def test_gaze_that_rests_nowhere_has_no_fixation():
    assert find_fixations(noisy(np.random.default_rng(1).uniform(0, SCREEN_PX, (1800, 2)))) == []


@pytest.mark.parametrize("speed_px_per_s", [300, 600, 1200])
def test_smooth_pursuit_is_not_cut_into_fixations(speed_px_per_s):
    along_px = np.arange(0, 1800, speed_px_per_s / 30)
    # At this noise, the odd slice of it cannot be told from rest.
    assert len(find_fixations(noisy(np.column_stack([along_px, along_px * 0 + 500])))) <= 1


def test_too_little_gaze_has_no_fixation():
    assert spans(steady((1, "no_face"), (1 / 30, HERE))) == spans(steady((0.1, HERE), (0.1, THERE))) == []


@pytest.mark.parametrize("seed", range(5))
def test_a_look_where_the_gaze_is_noisier_is_not_lost(seed):
    samples = steady((10, HERE), (2, THERE), (10, HERE))
    spread_px = np.where(samples.points_px[:, 0] == THERE[0], 45, 8)[:, None]
    points_px = samples.points_px + spread_px * np.random.default_rng(seed).normal(size=samples.points_px.shape)
    found = find_fixations(replace(samples, points_px=points_px))
    assert sum(each.duration_s for each in found if abs(each.x_px - THERE[0]) < 100) > 1.8
