import subprocess
import sys
from contextlib import closing

import pytest

from gazeline.recording.gaze_csv import GazeCsv
from gazeline.sample import GazeSample

HEADER = (
    "frame,time_s,file,face_id,status,origin_x_mm,origin_y_mm,origin_z_mm,origin_x_px,origin_y_px,"
    "gaze_x,gaze_y,gaze_z,yaw_deg,pitch_deg,uncertainty_deg,head_yaw_deg,head_pitch_deg,head_roll_deg,"
    "left_openness,right_openness,screen_x_px,screen_y_px,screen_width_px,screen_height_px"
)
FILLS_THE_DISK = """
import resource, sys
from pathlib import Path
from gazeline import GazeSample, GazelineError
from gazeline.recording.gaze_csv import GazeCsv

resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
csv = GazeCsv(Path(sys.argv[1]))
try:
    for frame in range(100):
        csv.write_samples([GazeSample(frame=frame)])
except GazelineError as error:
    print(error)
"""


def lines(path, *samples):
    with closing(GazeCsv(path)) as csv:
        csv.write_samples(samples)
        return path.read_text("utf-8").splitlines()


def test_rows_are_in_the_file_at_once_with_the_unknown_left_empty(tmp_path):
    sample = GazeSample(frame=3, time_s=0.1, face_id=0, status="ok", gaze_z=-1.0, yaw_deg=1.23456, screen_height_px=900)
    assert lines(tmp_path / "a.csv", sample, GazeSample(frame=4, file='é, "b".png')) == [
        HEADER,
        "3,0.100000,,0,ok,,,,,,,,-1.000000,1.235,,,,,,,,,,,900",
        '4,,"é, ""b"".png",,no_face' + "," * 20,
    ]


def test_a_file_name_is_never_a_formula(tmp_path):
    assert lines(tmp_path / "a.csv", GazeSample(frame=0, file="=1+1.png"))[1].startswith("0,,'=1+1.png,")


@pytest.mark.skipif(sys.platform == "win32", reason="limits on file size are POSIX's")
def test_a_full_disk_leaves_whole_rows(tmp_path):
    said = subprocess.check_output([sys.executable, "-B", "-c", FILLS_THE_DISK, tmp_path / "a.csv"], text=True)
    assert "cannot write" in said and "a.csv" in said
    text = (tmp_path / "a.csv").read_text()
    assert len(text) > 950 and text.endswith("\n")
    assert {line.count(",") for line in text.splitlines()} == {24}
