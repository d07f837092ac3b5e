import csv
import json

import cv2
import numpy as np
import pytest
from tests.recording.stand_ins import CAMERA, calibrated, idle_tracker, result
from tests.study.simulation import simulate, steady, write_csv

import gazeline
from gazeline.recording.recording import Recording

LEFT, RIGHT = (600, 300), (1400, 800)


@pytest.fixture
def gaze(tmp_path):
    stays = (2, LEFT), (0.2, "blink"), (0.8, RIGHT), (0.5, "no_face"), (0.5, None), (1, (-50, 500))
    return write_csv(tmp_path / "gaze.csv", steady(*stays))


def table(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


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
    (tmp_path / "typed.csv").write_text("time_s,label\n0,first\n2500,in milliseconds\n")
    assert "1 of 2 markers come after" in cli("analyse", gaze, "-o", tmp_path, "--markers", tmp_path / "typed.csv").err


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
