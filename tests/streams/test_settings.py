"""All three streams from `track`, as a user starts them."""

import csv
import json
import socket
import struct
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import islice
from pathlib import Path

import pytest
from tests.sources.clips import write_clip
from tests.streams.stand_ins import PATIENCE_S, OpenGazeClient, connect_to, free_port, until
from websockets.sync.client import connect

from gazeline.recording.markers import read_markers
from gazeline.sources import open_source

RELEASED = Path(__file__).parents[1] / "released" / "files"


def listening(port):
    with suppress(ConnectionRefusedError), connect_to(port):
        return True


def test_track_waits_for_a_client_streams_what_it_writes_and_keeps_the_markers(cli, tmp_path):
    with open_source(RELEASED / "recording" / "sitting.mp4") as sitting:
        clip = write_clip(tmp_path / "clip.mp4", [frame.image for frame in islice(sitting, 12)], rate=6)
    open_gaze, websocket, gaze_csv = free_port(), free_port(), tmp_path / "gaze.csv"
    options = "-o", gaze_csv, "--profile", RELEASED / "desk.gazeline", "--open-gaze", open_gaze

    def clients():
        until(lambda: listening(websocket))
        with OpenGazeClient(open_gaze) as experiment:
            experiment.enable("TIME", "POG_BEST")
            experiment.set("CALIBRATE_START", STATE=1)
            assert experiment.next("CAL", "CALIB_RESULT")["LV1"] == "0"
            experiment.set("USER_DATA", VALUE="before the start")
            with connect(f"ws://127.0.0.1:{websocket}", proxy=None, max_queue=None) as page:
                experiment.enable("DATA")
                record = experiment.next("REC")
                page.send('{"marker": "from the page"}')
                return record, [json.loads(message) for message in page]

    with socket.socket(type=socket.SOCK_DGRAM) as opentrack, ThreadPoolExecutor(1) as pool:
        opentrack.bind(("127.0.0.1", 0))
        opentrack.settimeout(PATIENCE_S)
        heard = pool.submit(clients)
        done = cli("track", clip, *options, "--websocket", websocket, "--opentrack", opentrack.getsockname()[1])
        assert done.code == 0, done.err
        record, objects = heard.result()
        pose = struct.unpack("<6d", opentrack.recv(100))
    rows = list(csv.DictReader(gaze_csv.read_text().splitlines()))
    assert [each["screen_x_px"] for each in objects] == [json.loads(row["screen_x_px"] or "null") for row in rows]
    assert len(rows) == 12
    row = rows[round(float(record["TIME"]) * 6)]
    assert float(record["BPOGX"]) == pytest.approx(float(row["screen_x_px"]) / int(row["screen_width_px"]), abs=1e-4)
    assert pose[3] == pytest.approx(-float(rows[0]["head_yaw_deg"]), abs=1e-3)
    markers = read_markers(tmp_path / "gaze.markers.csv")
    assert [marker.label for marker in markers] == ["before the start", "from the page"]


@pytest.mark.parametrize(
    "options, cause",
    [(["--websocket", "http"], "not a port"), (["--allow-origin", "*"], "any web page"), ([], "in use")],
)
def test_a_stream_that_cannot_start_is_one_line_and_leaves_no_file(cli, demo_clip, tmp_path, options, cause):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = cli("track", demo_clip, "-o", tmp_path / "gaze.csv", "--websocket", taken.getsockname()[1], *options)
    assert done.code
    assert cause in done.err
    assert len(done.err.splitlines()) == 1
    assert not list(tmp_path.iterdir())
