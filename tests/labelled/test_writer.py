from dataclasses import asdict

import numpy as np
import pytest
from tests.storage.hazards import full_disk

from gazeline.errors import GazelineError
from gazeline.labelled.folder import read_folder
from gazeline.labelled.row import Row
from gazeline.labelled.writer import LabelsWriter, save_image


def saved_row(folder, name, **fields):
    save_image(folder, name, np.zeros((4, 4), np.uint8))
    return Row(name, **{"subject": "s", "gaze": np.array([0.6, 0, -0.8]), **fields})


def test_every_field_is_read_back_and_no_cell_is_a_formula(tmp_path):
    row = saved_row(
        tmp_path,
        "a, b.png",
        subject="=1+1",
        recording="r",
        target_px=np.array([-10.5, 200]),
        screen_size_px=(1920, 1080),
        calibration=True,
        time_s=1234.033333,
        corners_px=np.arange(8.0).reshape(4, 2) * 10,
        head_yaw_deg=-15.25,
        extra={"glasses": 0.0},
    )
    with LabelsWriter(tmp_path) as writer:
        writer.append(row)
    np.testing.assert_equal(asdict(read_folder(tmp_path).rows[0]), asdict(row))
    assert ",=" not in (tmp_path / "labels.csv").read_text()


def test_a_killed_run_is_carried_on_without_its_cut_row(tmp_path):
    rows = [saved_row(tmp_path, f"{number}.png") for number in range(3)]
    with LabelsWriter(tmp_path) as writer:
        writer.append(*rows)
    labels = tmp_path / "labels.csv"
    whole = labels.read_bytes()
    labels.write_bytes(whole[:-3])
    with LabelsWriter(tmp_path) as writer:
        assert writer.done == {"0.png", "1.png"}
        writer.append(*rows)
    assert labels.read_bytes() == whole


def test_a_last_row_that_an_editor_left_without_a_line_end_is_kept(tmp_path):
    with LabelsWriter(tmp_path) as writer:
        writer.append(saved_row(tmp_path, "a.png"))
    (tmp_path / "labels.csv").write_bytes((tmp_path / "labels.csv").read_bytes().rstrip())
    with LabelsWriter(tmp_path) as writer:
        writer.append(saved_row(tmp_path, "b.png"))
    assert [row.file for row in read_folder(tmp_path).rows] == ["a.png", "b.png"]


def test_a_full_disk_leaves_whole_rows_and_names_the_file(tmp_path):
    rows = [saved_row(tmp_path, f"{number}.png") for number in range(9)]
    with LabelsWriter(tmp_path) as writer, full_disk(100), pytest.raises(GazelineError, match=r"labels\.csv"):
        writer.append(*rows)
    assert {row.file for row in read_folder(tmp_path).rows} == writer.done == {"0.png", "1.png", "2.png"}


def test_rows_of_another_kind_are_not_mixed_in(tmp_path):
    with LabelsWriter(tmp_path) as writer, pytest.raises(GazelineError, match="no column time_s"):
        writer.append(saved_row(tmp_path, "a.png"), saved_row(tmp_path, "b.png", time_s=0.0))


def test_a_file_that_a_spreadsheet_saved_is_left_alone(tmp_path):
    (tmp_path / "labels.csv").write_text("file;subject\na.png;s")
    with pytest.raises(GazelineError, match="left alone"):
        LabelsWriter(tmp_path)
    assert (tmp_path / "labels.csv").read_text() == "file;subject\na.png;s"
