from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
from tests.recording.stand_ins import result

from gazeline.errors import GazelineError
from gazeline.recording.gaze_csv import GazeCsv, gaze_samples
from gazeline.recording.markers import Marker
from gazeline.recording.recorded import read_recorded
from gazeline.sample import GazeSample

HEADER = "time_s,status,screen_x_px,screen_y_px,screen_width_px,screen_height_px\n"
CLEAN = HEADER + "10.0,ok,1.5,2.5,800,600\n10.1,unsure,7,8,800,600\n10.2,no_face,,,,\n10.3,ok,-3.25,4,800,600\n"


def read(tmp_path, text, **beside):
    (tmp_path / "a.csv").write_text(text, encoding="utf-8", newline="")
    for kind, content in beside.items():
        (tmp_path / f"a.{kind.replace('_', '.')}").write_text(content, encoding="utf-8")
    return read_recorded(tmp_path / "a.csv")


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace(",", ";").replace(".", ",").replace("\n", "\r\n"),
        "Sitting 3\n\n" + CLEAN.upper().replace(",", "\t") + "\t\t\t\t\t\n",
        CLEAN.rstrip(),
        CLEAN + "10.4,o",
        CLEAN + "10.4,ok,12",
        CLEAN + "10.4,ok,12,34,800,6",
    ],
    ids=["clean", "german", "titled", "no line end", "cut in status", "cut in point", "cut in size"],
)
def test_reads_a_csv_as_a_spreadsheet_or_a_power_cut_leaves_it(tmp_path, text):
    samples = read(tmp_path, text).samples
    assert samples.time_s[:4].tolist() == [10.0, 10.1, 10.2, 10.3]
    assert samples.points_px[samples.valid].tolist() == [[1.5, 2.5], [-3.25, 4]]
    assert (samples.screen_size_px, samples.period_s) == ((800, 600), pytest.approx(0.1))


def test_takes_the_calibrated_face_and_not_an_onlooker(tmp_path):
    rows = ["0,0,ok,,,,", "5,0,ok,1,1,800,600", "0,1,ok,,,,", "5,1,blink,,,800,600", "0,2,blink,,,,"]
    rows += ["6,3,ok,3,3,800,600"]
    recorded = read(tmp_path, "face_id," + HEADER + "\n".join(rows))
    assert recorded.samples.status.tolist() == ["ok", "blink", "no_face", "ok"]
    np.testing.assert_array_equal(recorded.samples.points_px[:, 0], [1, np.nan, np.nan, 3])
    assert recorded.unchecked_faces == [6] and "--checked-only" in recorded.warnings[0]
    samples = read_recorded(tmp_path / "a.csv", checked_only=True).samples
    assert samples.status.tolist() == ["ok", "blink", "no_face", "no_face"]


def test_a_poster_that_was_there_first_is_not_the_user(tmp_path):
    rows = ["2500,0,0,ok,9,9,800,600", "2500,0,1,ok,9,9,800,600", "600,1,2,ok,1,1,800,600"]
    samples = read(tmp_path, "origin_z_mm,face_id," + HEADER + "\n".join(rows)).samples
    np.testing.assert_array_equal(samples.points_px[:, 0], [np.nan, np.nan, 1])


def test_a_user_who_sits_far_off_and_comes_back_is_no_poster(tmp_path):
    rows = ["1150,0,0,ok,9,9,800,600", "1150,0,2,ok,9,9,800,600", "1300,1,6,ok,1,1,800,600"]
    assert read(tmp_path, "origin_z_mm,face_id," + HEADER + "\n".join(rows)).samples.valid.all()


def test_markers_are_put_in_order(tmp_path):
    recorded = read(tmp_path, CLEAN, markers_csv="Time_s;Label\n10,2;b\n10,05;a\n")
    assert recorded.markers == [Marker(10.05, "a"), Marker(10.2, "b")]


@pytest.mark.parametrize(
    ("text", "beside", "cause"),
    [
        (HEADER, {}, "fewer than two rows"),
        (CLEAN.replace("status", "state"), {}, "no column status"),
        (CLEAN.replace("10.2", "9"), {}, "row 4: time_s runs backwards"),
        (CLEAN.replace("10.1", ""), {}, "row 3: time_s is empty"),
        (CLEAN.replace("10.1", "10").replace("10.2", "10"), {}, "all their decimals"),
        (CLEAN.replace("unsure", "maybe"), {}, "row 3: status"),
        (CLEAN.replace("8,800", "8,1024"), {}, "row 3: the screen is no longer 800×600"),
        (CLEAN.replace("800", "1e9"), {}, "row 2: a screen's side"),
        (CLEAN.replace("1.5", "1e300"), {}, "row 2: the point"),
        (HEADER + "0,ok,,,,\n1,ok,,,,\n", {}, "calibrated profile"),
        (CLEAN, {"markers_csv": "time_s,label\n10150,in milliseconds\n"}, "no marker is near"),
        (CLEAN, {"recording_json": '{"format_version": 2}'}, r"a\.recording\.json.*format_version"),
    ],
)
def test_names_what_is_wrong(tmp_path, text, beside, cause):
    with pytest.raises(GazelineError, match=cause):
        assert read(tmp_path, text, **beside).samples


def test_every_face_and_column_comes_back_as_the_sample_that_it_was(tmp_path):
    user = [result(index, index / 4, status).samples[0] for index, status in enumerate(["ok", "blink", "no_face"])]
    samples = [replace(user[0], yaw_deg=36.87), GazeSample(frame=0, time_s=0, face_id=7, status="blink"), *user[1:]]
    with closing(GazeCsv(tmp_path / "a.csv")) as file:
        file.write_samples(samples)
    rows = read_recorded(tmp_path / "a.csv").rows
    assert list(gaze_samples(rows)) == samples
    assert list(gaze_samples(rows[1:3])) == samples[1:3]


TEN_MINUTES = HEADER + "".join(f"{time_s},ok,1,1,800,600\n" for time_s in range(400, 1001))


@pytest.mark.parametrize(
    ("times", "cause"),
    [
        (range(0, 541, 60), "count from the recording's start, add 400.0"),
        ([10, 20], "count from the recording's start"),
        (range(0, 540_001, 60_000), "milliseconds"),
        ([400_500, 900_000], "milliseconds"),
        ([1.8e9], "another clock"),
    ],
)
def test_markers_on_another_clock_are_refused_with_the_cause(tmp_path, times, cause):
    with pytest.raises(GazelineError, match=rf"a\.markers\.csv.*{cause}"):
        read(tmp_path, TEN_MINUTES, markers_csv="time_s,label\n" + "".join(f"{time_s},a\n" for time_s in times))


@pytest.mark.parametrize(
    ("times", "warning"), [((399.5, 1000.5), None), ((380, 700), "1 of 2 markers come before"), ((500, 1200), "after")]
)
def test_stray_markers_on_the_right_clock_are_kept(tmp_path, times, warning):
    recorded = read(tmp_path, TEN_MINUTES, markers_csv="time_s,label\n{},a\n{},b\n".format(*times))
    assert len(recorded.markers) == 2
    assert [warning in each for each in recorded.warnings] == [True] * bool(warning)


def test_bids_events_count_from_the_first_frame(tmp_path):
    (tmp_path / "events.tsv").write_text("onset\tduration\ttrial_type\n0.5\t2\t+\n10\tn/a\tn/a\n")
    read(tmp_path, TEN_MINUTES)
    markers = read_recorded(tmp_path / "a.csv", tmp_path / "events.tsv").markers
    assert markers == [Marker(400.5, "+", 402.5), Marker(410, "")]
