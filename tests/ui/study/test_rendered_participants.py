import json
import os
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest
from tests.study.simulation import table
from tests.ui.study.sitting import FIRST_BGR, PARTICIPANTS, RATE_HZ, SECOND_BGR, SECONDS

from gazeline.recording.sidecar import sidecar_beside
from gazeline.study.folder import Study

SCREENS_PX = [(1920, 1080), (1280, 1024)]
STIMULI = {
    # The size, and the rectangles of the first and second colour.
    "wide.png": ((1600, 800), (0, 100, 600, 700), (1000, 100, 1600, 700)),
    "small.png": ((320, 240), (190, 0, 320, 130), (0, 110, 130, 240)),
    "square.png": ((900, 900), (0, 0, 900, 300), (0, 600, 900, 900)),
    "large.png": ((3000, 2000), (1900, 900, 3000, 2000), (0, 0, 1100, 1100)),
}


@pytest.fixture(scope="module")
def done(data, cli, tmp_path_factory):
    root = tmp_path_factory.mktemp("study")
    (root / "stimuli").mkdir()
    rows = ["stimulus,area,points_px"]
    for name, ((width, height), *rectangles) in STIMULI.items():
        picture = np.full((height, width, 3), 128, np.uint8)
        for area, bgr, corners in zip(("first", "second"), (FIRST_BGR, SECOND_BGR), rectangles, strict=True):
            cv2.rectangle(picture, corners[:2], corners[2:], bgr, cv2.FILLED)
            rows.append(f"{name},{area},{' '.join(map(str, corners))}")
        cv2.imwrite(str(root / "stimuli" / name), picture)
    (root / "areas.csv").write_text("\n".join(rows))
    screens = [
        {"name": f"screen {number}", "x": 2000 * number, "width": width, "height": height}
        for number, (width, height) in enumerate(SCREENS_PX)
    ]
    (root / "screens.json").write_text(json.dumps({"screens": screens}))
    settings = {"QT_QPA_PLATFORM": "offscreen:configfile=screens.json", "PYTHONPATH": str(Path(__file__).parents[3])}
    command = [sys.executable, "-m", "tests.ui.study.sitting", root]
    sitting = subprocess.run(command, cwd=root, env=os.environ | settings, capture_output=True, text=True, timeout=900)
    assert sitting.stdout.count("saw 4 of 4") == 3, sitting.stdout + sitting.stderr
    assert cli("analyse", root, "-o", root / "results").code == 0
    return root


def test_dwell_times_are_within_a_tenth_of_where_they_were_told_to_look(done):
    rows = table(done / "results" / "dwell.csv")
    assert len(rows) == 3 * 4 * 2
    for row in rows:
        first_s = PARTICIPANTS[row["participant"]][1]
        told_s = first_s if row["area"] == "first" else SECONDS - first_s
        assert float(row["dwell_s"]) == pytest.approx(told_s, rel=0.1), row


def test_each_look_begins_within_a_frame_of_the_first_picture_of_it(done):
    """The camera's pictures fall halfway between the moments at which the screen changes."""
    for row in table(done / "results" / "dwell.csv"):
        due_s = 0 if row["area"] == "first" else PARTICIPANTS[row["participant"]][1]
        assert float(row["first_fixation_s"]) == pytest.approx(due_s + 0.5 / RATE_HZ, abs=1.001 / RATE_HZ), row


def test_each_has_their_own_screen_validation_drift_and_order(done):
    for row in table(done / "results" / "participants.csv"):
        csv = done / "recordings" / f"{row['participant']}.csv"
        sidecar = sidecar_beside(csv)
        assert sidecar.screen.size_px == SCREENS_PX[PARTICIPANTS[row["participant"]][0]]
        assert float(row["accuracy_deg"]) < 4 and not row["poor"]
        assert len(sidecar.study.drift_deg) == 4 and max(sidecar.study.drift_deg) < 3.5
        order = [label for each in Study(done).stimuli(sidecar.study.seed) for label in ("cross", each.name)]
        assert [marker["label"] for marker in table(csv.with_suffix(".markers.csv"))] == [*order, "end"]
