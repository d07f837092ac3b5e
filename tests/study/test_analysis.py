import json
import shutil
from dataclasses import replace

import cv2
import numpy as np
import pytest
from tests.recording.stand_ins import CAMERA, calibrated, idle_tracker, result
from tests.storage.hazards import RELEASED, contents, full_disk, run_killed, users_files
from tests.study.simulation import simulate, steady, table, write_csv

import gazeline
from gazeline.recording.recording import Recording
from gazeline.storage.outputs import guarded_folder

LEFT, RIGHT = (600, 300), (1400, 800)


@pytest.fixture
def gaze(tmp_path):
    stays = (2, LEFT), (0.2, "blink"), (0.8, RIGHT), (0.5, "no_face"), (0.5, None), (1, (-50, 500))
    return write_csv(tmp_path / "gaze.csv", steady(*stays))


def test_command_writes_fixations_blinks_and_a_summary_worked_out_by_hand(cli, gaze, tmp_path):
    finished = cli("analyse", gaze, "-o", tmp_path / "new/out")
    assert (finished.code, finished.out) == (0, "")

    fixations = table(tmp_path / "new/out/fixations.csv")
    assert list(fixations[0])[:4] == ["start_s", "end_s", "x_px", "y_px"]
    found = [[float(value) for value in list(row.values())[:4]] for row in fixations]
    np.testing.assert_allclose(found, [(0, 2, *LEFT), (2.2, 3, *RIGHT), (4, 5, -50, 500)], atol=1e-4)
    [blink] = table(tmp_path / "new/out/blinks.csv")
    assert (float(blink["start_s"]), float(blink["end_s"])) == pytest.approx((2, 2.2), abs=1e-4)
    summary = json.loads((tmp_path / "new/out/summary.json").read_text())
    expected = {
        "duration_s": 5,
        "samples": 135,
        "dropped_frames": 15,
        "sampling_rate_hz": 134 / (149 / 30),
        "nominal_rate_hz": 30,
        "data_loss": 21 / 135,
        "data_loss_with_dropped_frames": 36 / 150,
        "off_screen": 30 / 114,
        "longest_gap_s": 1,
        "blinks_per_minute": 12,
        "precision_rms_deg": None,
    }
    assert {name: summary[name] for name in expected} == pytest.approx(expected, abs=1e-3)


def test_precision_and_blinks_are_the_simulated_ones(tmp_path):
    simulated = simulate(120, seed=3)
    summary = gazeline.analyse(write_csv(tmp_path / "a.csv", simulated.samples), tmp_path).summary
    # With 30 px on each axis, a step has 30 × 2 px, and the distance from the centre 30 × √2 px.
    assert summary["precision_rms_px"] == pytest.approx(60, rel=0.06)
    assert summary["precision_sd_px"] == pytest.approx(42.4, rel=0.06)
    assert summary["blinks"] == len(simulated.blinks)


def test_sidecar_turns_pixels_into_degrees(tmp_path):
    with Recording(tmp_path, idle_tracker(), CAMERA) as recording:
        for index in range(10):
            recording.write(result(index, index / 30, correction=calibrated()))
    summary = gazeline.analyse(recording.path, tmp_path / "out").summary
    # Each step is one pixel of 0.25 mm, seen from 590 mm.
    assert summary["precision_rms_deg"] == pytest.approx(np.degrees(0.25 / 590), abs=1e-4)


def test_markers_give_everything_trial_by_trial(gaze, tmp_path):
    (tmp_path / "gaze.markers.csv").write_text("time_s,label\n0.1,=left\n1.95,../right\n3.5,off\n3.5,again\n")
    trials = gazeline.analyse(gaze, tmp_path / "out").summary["trials"]

    assert [(each["label"], each["fixations"], each["blinks"], each["data_loss"]) for each in trials] == [
        ("=left", 1, 0, 0),
        ("../right", 1, 1, pytest.approx(21 / 46, abs=1e-3)),
        ("off", 0, 0, None),
        ("again", 1, 0, 0),
    ]
    rows = table(tmp_path / "out/fixations.csv")
    assert [(row["trial"], row["label"]) for row in rows] == [("1", "'=left"), ("2", "../right"), ("4", "again")]
    assert hottest_px(cv2.imread(tmp_path / "out/trials/002-heatmap.jpg")) * 3 == pytest.approx(RIGHT, abs=15)

    (tmp_path / "gaze.markers.csv").write_text("time_s,label\n0.1,only\n")
    gazeline.analyse(gaze, tmp_path / "out")
    assert sorted(path.name for path in (tmp_path / "out/trials").iterdir()) == ["001-heatmap.jpg", "001-scanpath.jpg"]


def test_warns_of_markers_after_the_end(cli, gaze, tmp_path):
    for late_s, code in (25, 0), (2500, 1):
        (tmp_path / "typed.csv").write_text(f"time_s,label\n0,first\n{late_s},late\n")
        finished = cli("analyse", gaze, "-o", tmp_path, "--markers", tmp_path / "typed.csv")
        assert "1 of 2 markers come after" in finished.err
        assert (finished.code, "milliseconds" in finished.err) == (code, bool(code))


def hottest_px(heatmap):
    """The middle of the red area."""
    blue, green, red = cv2.split(heatmap.astype(np.int16))
    return np.argwhere(red > green + blue + 30).mean(0)[::-1]


def test_pictures_show_the_gaze_over_the_image_as_the_screen_showed_it(cli, gaze, tmp_path):
    cv2.imwrite(tmp_path / "square.png", np.full((100, 100, 3), (90, 60, 30), np.uint8))
    assert cli("analyse", gaze, "-o", tmp_path / "out", "--image", tmp_path / "square.png").code == 0
    heatmap, scanpath = cv2.imread(tmp_path / "out/heatmap.png"), cv2.imread(tmp_path / "out/scanpath.png")

    assert hottest_px(heatmap) == pytest.approx(LEFT, abs=8)
    for picture in heatmap, scanpath:
        assert picture.shape == (1080, 1920, 3)
        assert picture[20, [419, 420, 1499, 1500], 0].tolist() == [0, 90, 90, 0]
    assert (scanpath[RIGHT[1] + 20, RIGHT[0]] != (90, 60, 30)).any()
    assert (scanpath[550, 1000] != (90, 60, 30)).any()


def test_refuses_to_write_over_its_input(cli, gaze, tmp_path):
    gaze = gaze.rename(tmp_path / "fixations.csv")
    before = gaze.read_bytes()
    finished = cli("analyse", gaze, "-o", tmp_path)
    assert (finished.code, gaze.read_bytes()) == (1, before)
    assert "also an input" in finished.err


@pytest.fixture
def earlier(gaze, tmp_path):
    """A folder that holds an analysis with a trial, which the next one will not have."""
    (tmp_path / "typed.csv").write_text("time_s,label\n1,one\n")
    return gazeline.analyse(gaze, tmp_path / "out", markers=tmp_path / "typed.csv").folder


def test_a_full_disk_leaves_the_earlier_analysis_whole_and_names_the_file(cli, gaze, earlier, tmp_path):
    before = contents(earlier)
    with full_disk(5000):
        finished, fresh = cli("analyse", gaze, "-o", earlier), cli("analyse", gaze, "-o", tmp_path / "new/out")
    assert (finished.code, finished.err.count("\n")) == (1, 1) and "out/heatmap.png" in finished.err
    assert contents(earlier) == before and not list(earlier.glob(".*"))
    assert fresh.code == 1 and not (tmp_path / "new").exists()


def test_a_kill_leaves_the_earlier_analysis_whole_and_blocks_no_retry(cli, gaze, earlier):
    before = contents(earlier)
    run_killed("analyse", gaze, "-o", earlier, call=4)
    assert contents(earlier) == before
    assert cli("analyse", gaze, "-o", earlier).code == 0
    assert set(contents(earlier)) == {name for name in before if not name.startswith("trials/")}
    assert not list(earlier.glob(".*"))


def test_replaces_none_of_the_users_files_and_lets_no_second_writer_in(cli, gaze, tmp_path):
    files = users_files(tmp_path / "own")
    before = contents(tmp_path)
    for path in [*files.values(), tmp_path / "own"]:
        assert cli("analyse", gaze, "-o", path).code == 1
    with guarded_folder(tmp_path / "busy"):
        assert "another program" in cli("analyse", gaze, "-o", tmp_path / "busy").err
    assert contents(tmp_path) == before


@pytest.mark.parametrize("name", ["fixations.csv", "heatmap.png", "summary.json"])
def test_a_result_that_the_user_has_worked_on_is_not_replaced(cli, gaze, earlier, name):
    (earlier / name).write_text("my notes")
    assert f"{name}: it exists and is not a result" in cli("analyse", gaze, "-o", earlier).err
    assert (earlier / name).read_text() == "my notes"


def test_replaces_an_analysis_from_before_pictures_were_stamped(cli, gaze, tmp_path):
    (tmp_path / "summary.json").write_text(json.dumps({"format_version": 1, "start_s": 0}, indent=2))
    (tmp_path / "blinks.csv").write_text("start_s,end_s\n")
    cv2.imwrite(tmp_path / "heatmap.png", np.zeros((4, 4), np.uint8))
    assert cli("analyse", gaze, "-o", tmp_path).code == 0


def test_a_second_image_is_refused(cli, gaze, tmp_path):
    finished = cli("analyse", gaze, "-o", tmp_path / "out", "--image", "a.png", "--image", "b.png")
    assert finished.code == 1 and "--image is given 2 times" in finished.err


def test_labels_that_excel_saved_on_windows_keep_their_letters(gaze, tmp_path):
    (tmp_path / "gaze.markers.csv").write_bytes(b"time_s,label\r\n0.5,T\xfcr\r\n2.0,caf\xe9\r\n")
    analysis = gazeline.analyse(gaze, tmp_path / "out")
    assert [trial["label"] for trial in analysis.summary["trials"]] == ["Tür", "café"]
    assert table(tmp_path / "out/fixations.csv")[0]["label"] == "Tür"
    assert "<h2>café</h2>" in analysis.report.read_text("utf-8")


def test_smoothed_gaze_is_given_no_precision(tmp_path):
    with Recording(tmp_path, idle_tracker(), CAMERA) as recording:
        for index in range(10):
            recording.write(replace(result(index, index / 30), smoothing=0.5))
    summary = gazeline.analyse(recording.path, tmp_path / "out").summary
    assert (summary["fixations"], summary["precision_rms_px"]) == (1, None) and "smoothed" in summary["warnings"][0]


def test_a_released_recording_gets_a_report_with_its_accuracy(tmp_path):
    [sidecar] = shutil.copytree(RELEASED / "recording", tmp_path / "in").glob("*.recording.json")
    page = gazeline.analyse(str(sidecar).replace(".recording.json", ".csv"), tmp_path / "out").report.read_text("utf-8")
    assert f"{json.loads(sidecar.read_text())['profile']['validation']['accuracy_deg']:.1f}°" in page
