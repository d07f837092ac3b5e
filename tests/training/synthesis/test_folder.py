"""`gazeline render`, from its options to the folder."""

import os
import shutil
import signal
import subprocess
import sys
import time

import numpy as np
import pytest
from tests.storage import hazards

from gazeline.geometry.angles import angle_between_deg
from gazeline.labelled.folder import read_folder
from gazeline_training.synthesis.assets import pack_assets


@pytest.fixture(scope="module")
def render(cli, data):
    def render(out, count, *options, assets=data):
        return cli("render", "-o", out, "--count", count, "--assets", assets, "--processes", 1, *options)

    return render


@pytest.fixture(scope="module")
def eyes(render, tmp_path_factory):
    out = tmp_path_factory.mktemp("rendered") / "new" / "eyes"
    assert render(out, 10, "--eyes", "--seed", 3).code == 0
    return out


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_eyes_are_a_labelled_folder_with_the_face_in_the_middle(eyes):
    folder = read_folder(eyes)
    assert len(folder.rows) == 10 and 1 < len({row.subject for row in folder.rows}) < 10
    for row in folder.rows:
        frame = folder.frame(row)
        assert frame.image.std() > 2 and frame.depth_mm is None and row.time_s is None
        origin_mm = np.array([[row.extra[f"origin_{axis}_mm"] for axis in "xyz"]])
        assert row.corners_px.mean(0) == pytest.approx(frame.camera.project(origin_mm)[0], abs=12)
        assert np.linalg.norm(row.gaze) == pytest.approx(1) and angle_between_deg(row.gaze, [0, 0, -1]) < 100


def test_a_sequence_has_times_and_the_depth_of_its_labels(render, tmp_path):
    assert render(tmp_path, 3, "--sequences").code == 0
    folder = read_folder(tmp_path)
    assert [row.time_s for row in folder.rows] == pytest.approx([0, 1 / 30, 2 / 30], abs=1e-5)
    for row in folder.rows:
        frame = folder.frame(row)
        origin_mm = np.array([[row.extra[f"origin_{axis}_mm"] for axis in "xyz"]])
        x, y = frame.camera.project(origin_mm)[0].round().astype(int)
        around_mm = frame.depth_mm[y - 10 : y + 11, x - 10 : x + 11]
        assert frame.image.shape == (480, 640, 3)
        assert -60 < np.median(around_mm[around_mm > 0]) - origin_mm[0, 2] < 15  # the nose, or glasses, lie before it


def test_a_run_in_two_parts_and_from_a_pack_gives_the_same_files_as_one(render, eyes, data, tmp_path):
    assert render(tmp_path, 5, "--eyes", "--seed", 3, assets=pack_assets(data)).code == 0
    first = tmp_path / read_folder(tmp_path).rows[0].file
    written = first.stat().st_mtime_ns
    finished = render(tmp_path, 10, "--eyes", "--seed", 3)
    assert finished.code == 0 and "there already" in finished.err and first.stat().st_mtime_ns == written
    assert contents(tmp_path) == contents(eyes)


def test_after_a_kill_and_a_full_disk_it_resumes_to_the_same_folder(cli, eyes, data, tmp_path):
    command = "render", "-o", tmp_path, "--count", 10, "--assets", data, "--processes", 1, "--eyes", "--seed", 3
    hazards.run_killed(*command, at="gazeline.storage.locks.GrowingFile.write", call=3)
    with hazards.full_disk(100):
        failed = cli(*command)
    assert (failed.code, f"cannot write {tmp_path}" in failed.err) == (1, True)
    assert cli(*command).code == 0
    assert hazards.contents(tmp_path) == hazards.contents(eyes)


def test_other_options_are_refused_and_a_smaller_count_removes_nothing(render, eyes, tmp_path):
    out = shutil.copytree(eyes, tmp_path / "copy")
    finished = render(out, 20, "--eyes", "--seed", 4)
    assert finished.code == 1 and "other options" in finished.err
    assert render(out, 4, "--eyes", "--seed", 3).err.startswith("0 frames rendered")
    assert contents(out) == contents(eyes)


def test_a_foreign_folder_is_refused_before_the_assets_are_fetched(cli, tmp_path):
    (tmp_path / "labels.csv").write_text("mine")
    before = contents(tmp_path)
    finished = cli("render", "-o", tmp_path, "--count", 1, "--assets", tmp_path / "no assets")
    (line,) = finished.err.splitlines()
    assert finished.code == 1 and f"{tmp_path} holds other files" in line and contents(tmp_path) == before


@pytest.mark.skipif(sys.platform == "win32", reason="it signals a process group")
def test_ctrl_c_gives_one_line_and_leaves_a_folder_of_this_seeds_people(data, eyes, tmp_path):
    arguments = ["render", "-o", tmp_path, "--count", "100", "--eyes", "--processes", "1", "--assets", data]
    command = [sys.executable, "-c", "from gazeline.cli.main import main; main()", *arguments]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, start_new_session=True) as process:
        labels = tmp_path / "labels.csv"
        while process.poll() is None and not (labels.exists() and labels.stat().st_size):
            time.sleep(0.01)
        os.killpg(process.pid, signal.SIGINT)
        (line,) = process.communicate(timeout=120)[1].splitlines()
    assert process.returncode == 130 and line.startswith("Stopped")
    rows = read_folder(tmp_path).rows
    assert 0 < len(rows) < 100
    assert not np.allclose(rows[0].corners_px, read_folder(eyes).rows[0].corners_px, atol=0.5)


@pytest.mark.parametrize(
    ("command", "module"), [("render --count 1", "moderngl"), ("render --count 1", "OpenEXR"), ("train eye", "torch")]
)
def test_without_the_extra_one_line_says_what_to_install(cli, tmp_path, monkeypatch, command, module):
    monkeypatch.setitem(sys.modules, module, None)
    source = "--assets" if command.startswith("render") else "--data"
    finished = cli(*command.split(), source, tmp_path, "-o", tmp_path / "out")
    (line,) = finished.err.splitlines()
    assert finished.code == 1 and "pip install 'gazeline[train]'" in line
