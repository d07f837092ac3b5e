import csv
import re
import shlex
from pathlib import Path

import cv2
import numpy as np
import pytest

from gazeline.recording.video import VideoWriter
from gazeline.sources import open_source
from gazeline_training.export.eye import load_eye

PAGE = Path(__file__).parents[2] / "docs" / "training.md"


@pytest.fixture
def downloads(tmp_path, demo_clip, monkeypatch):
    """Frames of the demo clip under Columbia's names, which therefore do not tell their gaze."""
    monkeypatch.chdir(tmp_path)
    with open_source(demo_clip) as source:
        images = [frame.image for _, frame in zip(range(6), source, strict=False)]
    video = VideoWriter(tmp_path / "clip.mp4")
    for index, image in enumerate(images):
        subject = ("0001", "0049", "0050")[index // 2]
        folder = tmp_path / "Columbia Gaze Data Set" / subject
        folder.mkdir(parents=True, exist_ok=True)
        picture = cv2.resize(image[27:453], (1296, 864))
        cv2.imwrite(folder / f"{subject}_2m_0P_0V_{index % 2 * 5}H.jpg", picture)
        video.add(image, index / 30)
    video.close()


def gaze(path):
    with path.open(newline="") as file:
        return np.array([[float(row["yaw_deg"]), float(row["pitch_deg"])] for row in csv.DictReader(file)])


def test_the_pages_commands_lead_from_a_download_to_tracking(downloads, tmp_path, cli):
    for line in "".join(re.findall(r"```sh\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.DOTALL)).splitlines():
        words = shlex.split(line)[1:]
        finished = cli(*words, *(["--steps", 2, "--set", "batch=4"] if words[0] == "train" else []))
        assert finished.code == 0, f"{line}: {finished.err}"

    about = load_eye(tmp_path / "runs" / "eye" / "eye.onnx")[1]["training_data"]
    assert about.count("columbia-train: 2 real pictures") == 2
    assert list((tmp_path / "runs" / "report").glob("*.html"))
    cli("track", "clip.mp4", "-o", "shipped.csv")
    own, shipped = gaze(tmp_path / "gaze.csv"), gaze(tmp_path / "shipped.csv")
    assert own.shape == (6, 2)
    assert np.abs(own - shipped).max() > 0.1
