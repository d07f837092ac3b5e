from dataclasses import replace

import numpy as np
import pytest
from tests.streams.stand_ins import result

from gazeline.streams.open_gaze.records import Records


def records_of(results):
    records = Records()
    return [records.of(tracked, 12.5) for tracked in results]


def pick(record, names):
    return [record[name] for name in names.split()]


def test_points_are_shares_of_the_screen_and_eyes_are_in_metres():
    record = records_of(result(index) for index in range(7))[-1]
    assert pick(record, "CNT TIME TIME_TICK") == [7, 0.2, 12_500_000_000]
    for eye in "BLRF":
        assert pick(record, f"{eye}POGX {eye}POGY {eye}POGV") == pytest.approx([0.25, 0.75, 1])
    assert pick(record, "FPOGS FPOGD FPOGID") == [0, 0.2, 1]
    assert pick(record, "LEYEX REYEX LEYEY LEYEZ") == pytest.approx([-0.0515, 0.0115, 0.03, 0.6])
    assert not any(pick(record, "LPD LPV RPD RPV LPUPILD LPUPILV RPUPILD RPUPILV LPMMV GSRV HRV DIALV"))


@pytest.mark.parametrize(
    "tracked", [result(9, status="blink"), result(9, status="unsure"), result(9, status="no_face"), result(9, None)]
)
def test_a_point_that_cannot_be_believed_is_invalid(tracked):
    record = records_of([*map(result, range(9)), tracked])[-1]
    assert not any(pick(record, "BPOGV LPOGV RPOGV FPOGV BPOGX BPOGY"))


def test_an_onlooker_does_not_pass_for_the_user():
    record = records_of([replace(result(0, status="blink", face_id=1), user_id=0)])[0]
    assert pick(record, "BKID LEYEZ") == [0, 0]


def test_a_shut_eye_has_no_point():
    assert pick(records_of([result(0, left_openness=0.1)])[0], "LPOGV RPOGV BPOGV") == [0, 1, 1]


@pytest.mark.parametrize("noise_px", [3, 15, 40])
def test_fixations_are_numbered_timed_and_placed(noise_px):
    places_px = np.array([(300, 200), (1500, 300), (900, 900), (400, 700), (1700, 950)])
    points_px = np.repeat(places_px, 30, 0) + np.random.default_rng(0).normal(0, noise_px, (150, 2))
    last = {}
    for record in records_of(result(index, tuple(point)) for index, point in enumerate(points_px)):
        if record["FPOGV"]:
            last[record["FPOGID"]] = record
    assert list(last) == [1, 2, 3, 4, 5]
    for start_s, (record, place_px) in enumerate(zip(last.values(), places_px, strict=True)):
        assert np.multiply(pick(record, "FPOGX FPOGY"), (1920, 1080)) == pytest.approx(place_px, abs=noise_px)
        assert pick(record, "FPOGS FPOGD") == pytest.approx([start_s, 0.97], abs=0.15)


def test_a_stray_sample_or_a_blink_does_not_end_a_fixation_but_an_absence_does():
    frames = [result(index) for index in range(60)]
    frames[10] = result(10, (1800, 100))
    frames[15:20] = [result(index, status="blink") for index in range(15, 20)]
    frames[30:50] = [result(index, status="no_face") for index in range(30, 50)]
    records = records_of(frames)
    assert [records[index]["FPOGID"] for index in (9, 11, 29, 59)] == [1, 1, 1, 2]
    assert [records[index]["FPOGX"] for index in (10, 17, 49)] == [1800 / 1920, 0.25, 0]
    assert [records[index]["BKID"] for index in (14, 15, 19, 20)] == [0, 1, 1, 0]
    assert pick(records[25], "BKDUR BKPMIN") == pytest.approx([5 / 30, 1])


def test_time_goes_on_when_a_clip_starts_again():
    assert [record["TIME"] for record in records_of(map(result, (0, 1, 0)))] == pytest.approx([0, 1 / 30, 2 / 30])
