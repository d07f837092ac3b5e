import numpy as np
import pytest
from tests.calibration.simulation import CAMERA, DISPLAY, Sitter, User, screen_at

from gazeline.geometry.angles import angle_between_deg
from gazeline.labelled.folder import read_folder
from gazeline.procedures.collecting import Collection, Measurements, collect
from gazeline.procedures.steps import Run

MEASURED = Measurements(480, 270, right_mm=50, above_mm=15, tilt_down_deg=10)


def test_a_camera_tilted_down_has_the_screens_foot_in_front_of_it():
    screen = Measurements(480, 270, above_mm=30, tilt_down_deg=30).screen(DISPLAY.size_px)
    assert screen.to_camera_mm(np.array([960, 1080])) == pytest.approx([0, 300 * np.cos(np.pi / 6), 150])


def test_a_lens_to_the_users_right_and_in_front_sees_the_screen_to_its_right_and_behind():
    screen = Measurements(480, 270, right_mm=100, above_mm=0, forward_mm=20).screen(DISPLAY.size_px)
    assert screen.to_camera_mm(np.array([960, 0])) == pytest.approx([100, 0, -20])


def test_the_folder_holds_true_directions_depth_and_the_camera(tmp_path):
    sitter = Sitter(User(screen_at(-50, 150, 10)), rate_hz=8)
    sitter.depth_mm = np.full((480, 640), 600, np.uint16)
    count = sitter.sit_through(collect(DISPLAY, Collection(tmp_path, "7", 12, MEASURED)))
    folder = read_folder(tmp_path)
    assert len(folder.rows) == count
    assert len({tuple(row.target_px) for row in folder.rows}) == 12
    assert len({tuple(row.target_px) for row in folder.rows if row.calibration}) == 9
    assert max(angle_between_deg(row.gaze, sitter.user.look(row.target_px)[2]) for row in folder.rows) < 0.01
    frame = folder.frame(folder.rows[-1])
    assert (frame.depth_mm == 600).all()
    assert frame.camera.matrix == pytest.approx(CAMERA.matrix)


def test_stopping_early_keeps_what_was_saved_and_a_later_run_adds_to_it(tmp_path):
    sitter, collection = Sitter(rate_hz=8), Collection(tmp_path, "7", 9, MEASURED)
    run = Run(step := collect(DISPLAY, collection))
    while sitter.time_s < 6:
        run.feed(sitter.answer(run.scene))
    step.close()
    first = len(read_folder(tmp_path).rows)
    second = sitter.sit_through(collect(DISPLAY, collection))
    assert [len(rows) for rows in read_folder(tmp_path).recordings()] == [first, second]
