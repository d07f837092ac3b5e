import csv
import json
import re
from dataclasses import replace

import cv2
import numpy as np
import pytest
from tests.storage.hazards import contents, full_disk, run_killed, users_files

from gazeline.geometry.angles import angle_between_deg, head_rotation, roll_rotation
from gazeline.geometry.camera import Camera
from gazeline.labelled.row import Row
from gazeline.labelled.writer import LabelsWriter, save_camera, save_image

CAMERA = Camera.centred(320, 240, 600)
SCREEN_PX, MM_PER_PX = (1920, 1080), 0.27
GRID = [(x, y) for y in (100, 540, 980) for x in (150, 960, 1770)]
TARGETS_PX = np.array([*GRID, (500, 300), (1400, 320), (520, 800), (1450, 780)], float)


@pytest.fixture(scope="module")
def sitting(assets, renderer):
    """Pictures and rows of someone who looks at a screen under the camera: nine calibration targets, then four."""
    from gazeline_training.synthesis.person import random_person
    from gazeline_training.synthesis.pose import Pose
    from gazeline_training.synthesis.room import plain_room

    person, room = random_person(assets, np.random.default_rng(1), averaged=True, glasses=False), plain_room(assets)
    images, rows = {"wall.png": np.full((240, 320, 3), 120, np.uint8)}, []
    for number, (x_px, y_px) in enumerate(TARGETS_PX):
        target_mm = np.array([(960 - x_px) * MM_PER_PX, 10 + y_px * MM_PER_PX, 0])
        pose = Pose(np.array([0, 0, 600.0]), head_rotation(0, -0.1), target_mm)
        images[f"{number}.png"] = renderer.render(person, room, pose, CAMERA, (320, 240)).image
        rows.append(Row(f"{number}.png", "a", gaze=pose.gaze, calibration=number < len(GRID)))
    return images, rows


@pytest.fixture
def evaluate(tmp_path, cli, sitting):
    """Gives the figures and the predictions for these rows."""
    for name, image in sitting[0].items():
        save_image(tmp_path, name, image)
    save_camera(tmp_path, CAMERA)

    def run(rows, *options):
        (tmp_path / "labels.csv").unlink(missing_ok=True)
        with LabelsWriter(tmp_path) as writer:
            writer.append(*rows)
        done = cli("evaluate", tmp_path, "--json", "--predictions", tmp_path / "out.csv", *options)
        assert done.code == 0, done.err
        return json.loads(done.out), list(csv.DictReader((tmp_path / "out.csv").read_text().splitlines()))

    return run


def directions(predictions):
    return np.array([[row[f"gaze_{axis}"] for axis in "xyz"] for row in predictions], float)


def test_predictions_follow_the_files_order_and_give_the_printed_error(evaluate, sitting):
    rows = [replace(row, subject="ab"[number % 2]) for number, row in enumerate(sitting[1][9:])]
    figures, predictions = evaluate([*rows, replace(rows[0], file="wall.png")])
    assert [row["file"] for row in predictions] == ["9.png", "10.png", "11.png", "12.png", "wall.png"]
    assert (predictions[-1]["frame"], predictions[-1]["status"], figures["share_answered"]) == ("4", "no_face", 0.8)
    error_deg = angle_between_deg(directions(predictions[:-1]), [row.gaze for row in rows]).mean()
    assert figures["mean_error_deg"] == pytest.approx(error_deg, abs=1e-3)
    assert error_deg < 6


def test_only_calibration_labels_reach_a_prediction_and_only_when_asked(evaluate, sitting):
    def turned(calibration):
        turn = head_rotation(0.1, 0) @ roll_rotation(0.1)
        return [replace(row, gaze=turn @ row.gaze) if row.calibration == calibration else row for row in sitting[1]]

    assert evaluate(turned(True))[1] == evaluate(turned(False))[1]
    figures, calibrated = evaluate(sitting[1], "--calibrate")
    assert figures["rows"] == 4
    assert evaluate(turned(False), "--calibrate")[1] == calibrated
    assert angle_between_deg(directions(evaluate(turned(True), "--calibrate")[1]), directions(calibrated)).min() > 2


def test_each_recording_has_its_own_calibration(evaluate, sitting, caplog):
    own, stranger = sitting[1][:-1], replace(sitting[1][-1], subject="b")
    figures, predictions = evaluate([*own, stranger], "--calibrate")
    assert predictions[-1]["gaze_x"] == evaluate([stranger])[1][0]["gaze_x"]
    assert (figures["rows"], figures["answered"]) == (4, 3)
    assert figures["mean_error_deg"] == evaluate(own, "--calibrate")[0]["mean_error_deg"]
    assert "b counts as not answered" in caplog.text


def test_screen_labels_give_pixels_once_calibrated(evaluate, sitting, tmp_path):
    rows = [
        replace(row, gaze=None, target_px=target_px, screen_size_px=SCREEN_PX)
        for row, target_px in zip(sitting[1], TARGETS_PX, strict=True)
    ]
    assert evaluate(rows[:1])[0]["mean_error_px"] is None
    figures, predictions = evaluate(rows, "--calibrate", "--report", tmp_path / "report")
    points_px = np.array([[row["screen_x_px"], row["screen_y_px"]] for row in predictions], float)
    assert figures["mean_error_px"] == pytest.approx(np.hypot(*(points_px - TARGETS_PX)[9:].T).mean(), abs=0.01)
    assert figures["mean_error_px"] < 120
    assert "Predicted screen x" in (tmp_path / "report" / "report.html").read_text("utf-8")


def test_a_sequence_remembers_its_own_past_and_nothing_else(evaluate, sitting):
    def last_gaze(*rows):
        return evaluate(rows, "--smoothing", "1")[1][-1]["gaze_x"]

    first, second = (replace(sitting[1][index], time_s=time_s) for index, time_s in ((4, 0.0), (9, 0.03)))
    alone = last_gaze(second)
    assert last_gaze(first, second) != alone
    assert last_gaze(replace(first, subject="b"), second) == alone
    still = replace(second, time_s=None)
    assert last_gaze(replace(first, time_s=None), still) == last_gaze(still)


def test_the_report_is_one_page_that_shows_the_worst_first_and_keeps_names_as_text(evaluate, sitting, tmp_path):
    rows = [replace(row, subject="<script>") for row in sitting[1][9:]]
    rows[2] = replace(rows[2], gaze=rows[2].gaze * (-1, -1, 1))
    figures, _ = evaluate([*rows, replace(rows[0], file="wall.png")], "--report", tmp_path / "new" / "report")
    (path,) = (tmp_path / "new" / "report").iterdir()
    page = path.read_text("utf-8")
    assert f"{figures['mean_error_deg']:.2f}°" in page
    assert "<script" not in page
    assert "&lt;script&gt;" in page
    assert re.findall(r'(?:src|href)="(.{10})', page) == ["data:image"] * 5
    assert re.findall(r"<br>(\S+)</figcaption>", page)[::4] == ["11.png", "wall.png"]


@pytest.mark.parametrize(
    ("options", "message"),
    [(["--calibrate"], "nothing to calibrate from"), (["--predictions", "labels.csv"], "it is also an input")],
)
def test_what_cannot_work_is_refused_before_tracking(tmp_path, cli, monkeypatch, options, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.png").touch()
    (tmp_path / "labels.csv").write_text("file,subject,gaze_x,gaze_y,gaze_z\na.png,a,0,0,-1\n")
    done = cli("evaluate", ".", *options)
    assert (done.code, done.out) == (1, "")
    assert message in done.err


@pytest.fixture
def one_picture(tmp_path):
    (folder := tmp_path / "set").mkdir()
    cv2.imwrite(folder / "a.png", np.zeros((64, 64, 3), np.uint8))
    (folder / "labels.csv").write_text("file,subject,gaze_x,gaze_y,gaze_z\na.png,a,0,0,-1\n")
    return folder


def test_replaces_none_of_the_users_files(cli, one_picture, tmp_path):
    files = users_files(tmp_path / "own")
    before = contents(tmp_path)
    for path in files.values():
        assert [cli("evaluate", one_picture, option, path).code for option in ("--predictions", "--report")] == [1, 1]
    assert "report.html: it exists" in cli("evaluate", one_picture, "--report", tmp_path / "own").err
    assert contents(tmp_path) == before


def test_a_full_disk_or_a_kill_leaves_the_earlier_results(cli, one_picture, tmp_path):
    command = "evaluate", one_picture, "--report", tmp_path / "out", "--predictions", tmp_path / "out/gaze.csv"
    assert cli(*command).code == 0
    before = contents(tmp_path / "out")
    (one_picture / "labels.csv").write_text("file,subject,gaze_x,gaze_y,gaze_z\n" + "a.png,b,0,0,-1\n" * 2)
    with full_disk(2000):
        assert "cannot write" in (finished := cli(*command)).err and "report.html" in finished.err
    run_killed(*command, call=2)
    assert contents(tmp_path / "out") == before
    assert cli(*command).code == 0
    assert all(content != before[name] for name, content in contents(tmp_path / "out").items())
