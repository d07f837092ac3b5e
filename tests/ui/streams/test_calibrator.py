"""From an Open Gaze client, through the real dialog, to a profile and back."""

import json
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from tests.streams import real_clients
from tests.streams.stand_ins import OpenGazeClient, free_port
from tests.ui.driving import press

from gazeline.calibration import store
from gazeline.streams.address import Address
from gazeline.streams.settings import StreamSettings

CLIENTS_PYTHON = os.environ.get("GAZELINE_CLIENTS_PYTHON")


@pytest.fixture
def port(desk):
    return desk.streams.start(StreamSettings(open_gaze=Address(free_port())))[0].address.port


@pytest.fixture
def meanwhile(qtbot):
    """Calls a function that blocks, while the window runs."""

    def call(function, *arguments, **named):
        with ThreadPoolExecutor(1) as pool:
            future = pool.submit(function, *arguments, **named)
            qtbot.waitUntil(future.done, timeout=150_000)
        return future.result()

    return call


def test_a_client_calibrates_on_its_own_targets_and_reads_the_gaze(desk, port, meanwhile):
    points = [(0.1, 0.1), (0.9, 0.1), (0.5, 0.5), (0.1, 0.9), (0.9, 0.9)]
    desk.camera.start()
    with OpenGazeClient(port) as client:
        assert tuple(int(client.get("SCREEN_SIZE")[name]) for name in ("WIDTH", "HEIGHT")) == desk.size_px
        client.set("CALIBRATE_CLEAR")
        for x, y in points:
            client.set("CALIBRATE_ADDPOINT", X=x, Y=y)
        client.set("CALIBRATE_START", STATE=1)
        found = meanwhile(client.next, "CAL", "CALIB_RESULT")
        looks = [[float(found[f"L{axis}{number}"]) for axis in "XY"] for number in range(1, 6)]
        assert np.array(looks) == pytest.approx(np.array(points), abs=0.06)
        client.enable("POG_BEST", "DATA")
        records = meanwhile(lambda: [client.next("REC") for _ in range(10)])
    gaze = np.mean([[float(record[name]) for name in ("BPOGX", "BPOGY")] for record in records], 0)
    assert gaze == pytest.approx(desk.GAZE, abs=0.03)
    assert not desk.calibration.dialog
    assert not store.profile_paths()


def test_escape_is_a_failed_calibration_and_a_client_that_leaves_closes_the_dialog(desk, port, meanwhile, until):
    with OpenGazeClient(port) as client:
        client.set("CALIBRATE_START", STATE=1)
        until(lambda: desk.calibration.dialog)
        press(desk.calibration.dialog, "Escape")
        assert meanwhile(client.next, "CAL", "CALIB_RESULT")["LV1"] == "0"
        client.set("CALIBRATE_START", STATE=1)
        until(lambda: desk.calibration.dialog)
    until(lambda: not desk.calibration.dialog)
    assert desk.host.live.profile is None


@pytest.mark.parametrize(
    "state, value, cause", [("has_camera", False, "live camera"), ("recording", True, "recording")]
)
def test_when_the_dialog_cannot_run_the_client_and_the_user_are_both_told(desk, port, meanwhile, state, value, cause):
    setattr(desk.host, state, value)
    with OpenGazeClient(port) as client:
        client.set("CALIBRATE_START", STATE=1)
        assert meanwhile(client.next, "CAL", "CALIB_RESULT")["LV1"] == "0"
    assert cause in desk.said[-1]


@pytest.mark.skipif(
    not CLIENTS_PYTHON, reason="GAZELINE_CLIENTS_PYTHON does not name a Python with PyGaze and PsychoPy"
)
@pytest.mark.parametrize("driver", ["pygaze", "psychopy"])
def test_the_real_drivers_connect_calibrate_read_gaze_and_leave_markers(desk, port, meanwhile, driver, tmp_path):
    desk.camera.start()
    command = [CLIENTS_PYTHON, Path(real_clients.__file__), driver, str(port)]
    options = {"cwd": tmp_path, "env": os.environ | {"HOME": str(tmp_path)}, "timeout": 120}
    done = meanwhile(subprocess.run, command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    found = json.loads(done.stdout.splitlines()[-1])
    validation = desk.host.live.profile.validation
    assert (found["valid"], found["error_px"]) == pytest.approx((validation.targets, validation.accuracy_px), abs=1e-3)
    assert np.median(found["points"], 0) == pytest.approx(desk.GAZE, abs=0.03)
    assert desk.markers == [real_clients.MARKER]
