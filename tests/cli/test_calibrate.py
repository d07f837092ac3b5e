import csv
import io
import shutil

import numpy as np
import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication
from tests.sources.stand_in import StandIn
from tests.storage.hazards import contents, full_disk, run_killed, users_files
from tests.ui.driving import press

from gazeline.calibration import store
from gazeline.labelled.folder import read_folder


@pytest.fixture
def two_people(data, tmp_path):
    lines = (data / "columbia" / "labels.csv").read_text().splitlines()
    for subject in "0001", "0003":
        shutil.copytree(data / "columbia" / subject, tmp_path / subject)
    shutil.copy(data / "columbia" / "camera.yaml", tmp_path)
    (tmp_path / "labels.csv").write_text("\n".join(line for line in lines if line[:4] in ("file", "0001", "0003")))
    return tmp_path


def test_a_folder_is_fitted_one_recording_at_a_time(cli, two_people):
    assert "There are 2 recordings" in cli("calibrate", two_people, "--profile", "first").err
    assert cli("calibrate", two_people, "--profile", "second", "--subject", "0003", "--eye", "left").code == 0
    profile = store.load_profile("second")
    labels = [row.gaze for row in read_folder(two_people).rows if row.calibration and row.subject == "0003"]
    assert np.array([shot.direction for shot in profile.shots]) == pytest.approx(np.array(labels))
    assert profile.eye == "left"


def test_a_profile_is_replaced_only_when_asked_and_can_be_brought_back(cli, two_people, home):
    command = "calibrate", two_people, "--subject", "0003", "--profile"
    cli("calibrate", two_people, "--profile", "anna")
    assert "no earlier one" in cli("calibrate", "--profile", "anna", "--restore").err
    again = cli("calibrate", two_people, "--profile", "anna", "--replace")
    assert (again.code, "--restore" in again.err) == (0, False)
    first = (path := store.named_path("anna")).read_bytes()
    refused = cli(*command, "Anna")
    assert (refused.code, "--replace" in refused.err, path.read_bytes()) == (1, True, first)
    assert "--restore" in cli(*command, "Anna", "--replace").err
    assert path.read_bytes() != first
    assert cli("calibrate", "--profile", "anna", "--restore").code == 0
    assert path.read_bytes() == first


def test_a_full_disk_or_a_kill_leaves_the_old_profile(cli, two_people, home):
    cli("calibrate", two_people, "--profile", "anna")
    before, command = contents(home), ("calibrate", two_people, "--subject", "0003", "--profile", "anna", "--replace")
    with full_disk(10_000):
        failed = cli(*command)
    assert (failed.code, "anna.gazeline" in failed.err, contents(home)) == (1, True, before)
    run_killed(*command, call=2)
    assert contents(home).items() >= before.items()
    assert cli(*command).code == 0


def test_no_other_file_is_taken_for_a_profile_even_with_replace(cli, two_people):
    (mine := two_people / "mine").mkdir()
    files, before = users_files(mine), contents(mine)
    for kind, path in files.items():
        assert cli("calibrate", two_people, "--profile", path, *["--replace"] * (kind != "profile")).code == 1
    assert contents(mine) == before


def test_track_gives_screen_columns_with_a_profile_fitted_to_a_folder(cli, demo_clip, tmp_path):
    import cv2

    from gazeline.sources import open_source

    with open_source(demo_clip) as clip:
        cv2.imwrite(str(tmp_path / "face.png"), next(iter(clip)).image)
    header = "file,subject,calibration,target_x_px,target_y_px,screen_width_px,screen_height_px"
    (tmp_path / "labels.csv").write_text(f"{header}\nface.png,1,1,900,500,1920,1080\n")
    assert cli("calibrate", tmp_path, "--profile", tmp_path / "kept").code == 0
    (row,) = csv.DictReader(io.StringIO(cli("track", tmp_path / "face.png", "--profile", tmp_path / "kept").out))
    assert (float(row["screen_x_px"]), float(row["screen_y_px"])) == pytest.approx((900, 500), abs=40)
    assert (row["screen_width_px"], row["screen_height_px"]) == ("1920", "1080")


def test_bad_input_gets_one_line_and_nothing_is_overwritten(cli, tmp_path):
    (tmp_path / "face.png").touch()
    (labels := tmp_path / "labels.csv").write_text(text := "file,subject,gaze_x,gaze_y,gaze_z\nface.png,1,0,0,-1\n")
    for arguments, cause in (
        ((tmp_path, "--profile", "desk"), "no row has calibration = 1"),
        ((tmp_path, "--profile", labels), "not a profile"),
        (("--profile", "desk", "--source", "clip.mp4"), "live camera"),
    ):
        finished = cli("calibrate", *arguments)
        assert (finished.code, finished.err.count("\n"), cause in finished.err) == (1, 1, True)
    assert (labels.read_text(), store.profile_names()) == (text, [])


def test_escape_ends_the_command_with_nothing_saved(cli, qapp, monkeypatch):
    from gazeline.ui.calibration.dialog import CalibrationDialog

    def escape():
        for widget in QApplication.topLevelWidgets():
            if isinstance(widget, CalibrationDialog) and "No face" in widget.scene.text:
                press(widget, "Escape")

    StandIn(monkeypatch, period_s=1 / 30)
    timer = QTimer(interval=50, timeout=escape)
    timer.start()
    finished = cli("calibrate", "--profile", "desk", "--source", "0")
    timer.stop()
    assert (finished.code, "cancelled" in finished.err, store.profile_names()) == (1, True, [])
