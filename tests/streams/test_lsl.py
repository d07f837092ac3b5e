import csv
import subprocess
import sys
import time
from itertools import islice

import numpy as np
import pytest
from tests.recording.stand_ins import CAMERA, idle_tracker, result
from tests.sources.clips import write_clip
from tests.streams.lsl_loopback import lsl_loopback  # noqa: F401

from gazeline.errors import GazelineError
from gazeline.recording.gaze_csv import GazeCsv
from gazeline.recording.recorded import read_recorded
from gazeline.recording.recording import Recording
from gazeline.sample import COLUMNS
from gazeline.sources import open_source
from gazeline.sources.clock import now_s
from gazeline.streams.lsl import GazeOutlet, MarkerInlet


@pytest.fixture
def pylsl(lsl_loopback):  # noqa: F811
    return lsl_loopback


def listen(pylsl, name):
    [stream] = pylsl.resolve_bypred(f"type='Gaze' and name='{name}'", timeout=30)
    inlet = pylsl.StreamInlet(stream)
    inlet.full_info = inlet.info(10)
    inlet.open_stream(10)
    return inlet


def assert_same_as_csv(labels, values, path):
    with path.open(newline="") as file:
        rows = list(csv.DictReader(file))
    received = dict(zip(labels, np.transpose(values), strict=True))
    assert [["ok", "unsure", "blink", "no_face"][int(code)] for code in received["status"]] == [
        row["status"] for row in rows
    ]
    for column in set(COLUMNS) - {"file", "status"}:
        np.testing.assert_allclose(received[column], [float(row[column] or "nan") for row in rows], atol=1e-3)


def test_inlet_receives_every_row_stamped_with_its_capture_time(pylsl, tmp_path):
    outlet, table = GazeOutlet(CAMERA, name="rows"), GazeCsv(tmp_path / "a.csv")
    inlet = listen(pylsl, "rows")
    ages_s = np.linspace(10, 0.05, 300)
    capture_now_s, lsl_now_s = now_s(), pylsl.local_clock()
    for index, age_s in enumerate(ages_s):
        tracked = result(index, capture_now_s - age_s, ["ok", "ok", "unsure", "blink", "no_face"][index % 5])
        outlet.write(tracked)
        table.write(tracked)
    outlet.close()
    table.close()

    values, stamps_s = inlet.pull_chunk(10, 300)
    assert_same_as_csv(inlet.full_info.get_channel_labels(), values, tmp_path / "a.csv")
    assert stamps_s == pytest.approx(lsl_now_s - ages_s, abs=0.02)
    assert np.diff(stamps_s) == pytest.approx(-np.diff(ages_s), abs=1e-3)


def test_channels_have_the_standard_metadata(pylsl):
    outlet = GazeOutlet(CAMERA, name="metadata")
    info = listen(pylsl, "metadata").full_info
    channels = dict(zip(info.get_channel_types(), info.get_channel_units(), strict=True))
    assert {"ScreenX": "pixels", "DirectionZ": "normalized", "Confidence": "normalized"}.items() <= channels.items()
    assert info.desc().child("channels").child("channel").child_value("eye") == "both"
    outlet.close()


def test_track_command_streams_every_row_of_a_file(pylsl, tmp_path, demo_clip):
    with open_source(demo_clip) as source:
        clip = write_clip(tmp_path / "clip.mp4", [frame.image for frame in islice(source, 20)])
    command = [sys.executable, "-m", "gazeline", "track", clip, "--lsl", "-o", tmp_path / "a.csv"]
    with subprocess.Popen(command) as tracking:
        inlet = listen(pylsl, "Gazeline")
    assert tracking.returncode == 0

    values, stamps_s = inlet.pull_chunk(0.2)
    labels = inlet.full_info.get_channel_labels()
    assert_same_as_csv(labels, values, tmp_path / "a.csv")
    assert np.diff(stamps_s) == pytest.approx(np.diff(np.array(values)[:, labels.index("time_s")]), abs=1e-6)


@pytest.mark.parametrize(("kind", "sent", "label"), [("string", "Gesicht ü", "Gesicht ü"), ("int32", 17, "17")])
def test_markers_from_a_stream_that_starts_later_keep_their_own_times(pylsl, tmp_path, kind, sent, label):
    with Recording(tmp_path, idle_tracker(), CAMERA, marker_inlet=MarkerInlet(kind)) as recording:
        sender = pylsl.StreamOutlet(pylsl.StreamInfo(kind, "Markers", 1, 0, kind, kind))
        for index in range(600):
            recording.write(result(index, now_s()))
            if index and sender.wait_for_consumers(0.05):
                break
        sent_s = now_s() - 0.25
        sender.push_sample([sent], pylsl.local_clock() - 0.25)
        time.sleep(0.2)

    [marker] = read_recorded(recording.path).markers
    assert (marker.label, marker.time_s) == (label, pytest.approx(sent_s, abs=0.02))


def test_markers_of_an_experiment_that_is_run_twice_come_once_each(pylsl):
    inlet, labels = MarkerInlet(), []
    for label in "first run", "second run":
        sender = pylsl.StreamOutlet(pylsl.StreamInfo("Twice", "Markers", 1, 0, "string", "twice"))
        for _ in range(600):
            labels += [marker.label for marker in inlet.poll()]
            if sender.wait_for_consumers(0.05):
                break
        sender.push_sample([label])
        time.sleep(0.2)
        labels += [marker.label for marker in inlet.poll(patience_s=10)]
        del sender
    inlet.close()
    assert labels == ["first run", "second run"]


def test_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "pylsl", None)
    with pytest.raises(GazelineError, match=r"gazeline\[lsl\]"):
        GazeOutlet()
