"""What `track` may replace, what it leaves after an accident, and whole recordings."""

import json
import socket
import threading
from pathlib import Path

import pytest
from tests.cli.test_track import rows_of
from tests.sources.clips import cards, write_clip
from tests.sources.stand_in import wait_until
from tests.storage.hazards import contents, full_disk, run_killed, users_files
from tests.streams.lsl_loopback import lsl_loopback  # noqa: F401
from tests.streams.stand_ins import free_port

from gazeline.cli.tracking import single
from gazeline.recording.gaze_csv import GazeCsv
from gazeline.sources import open_source


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    return write_clip(tmp_path_factory.mktemp("outputs") / "cards.mp4", cards(30), rate=100)


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def read(name):
    return rows_of(Path(name).read_text())


@pytest.mark.parametrize("option", ["-o", "--overlay"])
def test_no_kind_of_file_that_a_user_owns_is_replaced(cli, clip, here, option):
    files, before = users_files(here), contents(here)
    for kind, path in files.items():
        done = cli("track", clip, option, path)
        assert done.code == 1 and path.name in done.err and done.err.count("\n") == 1, kind
    assert contents(here) == before


def test_a_users_picture_in_the_overlays_folder_is_not_replaced(cli, here):
    for folder in "stills", "album":
        users_files(here / folder)
    before = contents(here)
    assert "holiday.png" in cli("track", "stills", "-o", "gaze.csv", "--overlay", "album").err
    assert contents(here) == before


def test_running_again_replaces_its_own_outputs(cli, clip):
    assert [cli("track", clip, "-o", "gaze.csv", "--overlay", "drawn.mp4").code for _ in range(2)] == [0, 0]
    assert len(read("gaze.csv")) == 30


def test_a_recording_gives_way_only_with_replace_and_is_kept_whole(cli, clip, here):
    files = users_files(here)
    csv, before = files["recording"], contents(here)
    assert "--replace" in cli("track", clip, "-o", csv).err
    assert cli("track", clip, "-o", files["labels"], "--replace").code == 1
    assert cli("track", clip, "-o", csv, "--replace").code == 0
    assert len(read(csv)) == 30 and not files["markers"].exists()
    assert contents(here / "replaced" / csv.stem) == {name: data for name, data in before.items() if csv.stem in name}


def test_a_second_writer_is_refused(cli, clip, here):
    first = GazeCsv(here / "gaze.csv")
    done = cli("track", clip, "-o", "gaze.csv")
    first.close()
    assert done.code == 1 and "another program is writing it" in done.err and read("gaze.csv") == []


@pytest.mark.parametrize(("room_bytes", "full"), [(800, "gaze.csv"), (2500, "drawn.mp4")])
def test_a_full_disk_is_named_and_leaves_whole_rows(cli, clip, room_bytes, full):
    with full_disk(room_bytes):
        done = cli("track", clip, "-o", "gaze.csv", *["--overlay", full] * (full != "gaze.csv"))
    assert done.code == 1 and done.err.splitlines()[-1].startswith(f"gazeline: cannot write {full}")
    assert read("gaze.csv") and all(row["screen_height_px"] == "" for row in read("gaze.csv"))


def test_a_kill_leaves_rows_and_an_overlay_that_plays(cli, clip, here):
    long = write_clip(here / "long.mp4", cards(30) * 5)
    command = "track", long, "-o", "gaze.csv", "--overlay", "drawn.mp4"
    run_killed(*command, at="gazeline.tracker.Tracker.from_observations", call=120)
    assert [int(row["frame"]) for row in read("gaze.csv")][:105] == list(range(105))
    with open_source("drawn.mp4") as video:
        assert len(list(video)) > 80
    assert cli(*command).code == 0


def test_lsl_with_an_output_makes_a_recording_with_its_markers(cli, clip, lsl_loopback, monkeypatch):  # noqa: F811
    pylsl, real_wait = lsl_loopback, single._wait
    outlet = pylsl.StreamOutlet(pylsl.StreamInfo("experiment", "Markers", 1, 0, "string", "track-test"))

    def experiment(job, deed, timeout_s, done):
        wait_until(lambda: done() or outlet.have_consumers())
        outlet.push_sample(["trial 1"])
        real_wait(job, deed, 0, done)

    monkeypatch.setattr(single, "_wait", experiment)
    assert cli("track", clip, "--lsl", "-o", "g.csv").code == 0
    assert [row["label"] for row in read("g.markers.csv")] == ["trial 1"] and len(read("g.csv")) == 30
    assert json.loads(Path("g.recording.json").read_text())["source"]
    assert "--replace" in cli("track", clip, "--lsl", "-o", "g.csv").err


def test_a_file_waits_for_a_websocket_client_who_gets_every_row_and_leaves_a_marker(cli, here):
    from websockets.sync.client import connect

    clip, port, got = write_clip(here / "cards.mp4", cards(8), rate=10), free_port(), []

    def client():
        wait_until(Path("g.csv").exists)
        with connect(f"ws://127.0.0.1:{port}", proxy=None) as line:
            line.send('{"marker": "hello"}')
            got.extend(map(json.loads, line))

    (thread := threading.Thread(target=client)).start()
    done = cli("track", clip, "--websocket", port, "-o", "g.csv")
    thread.join()
    assert done.code == 0 and [row["frame"] for row in got] == list(range(8))
    assert [row["label"] for row in read("g.markers.csv")] == ["hello"]


def test_a_file_starts_without_a_client_when_patience_runs_out(cli, clip, monkeypatch):
    monkeypatch.setattr(single, "CLIENT_WAIT_S", 0)
    done = cli("track", clip, "--open-gaze", free_port())
    assert "going on" in done.err and len(rows_of(done.out)) == 30


def test_a_port_in_use_is_named_and_no_file_is_touched(cli, clip, here):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = cli("track", clip, "--websocket", port := taken.getsockname()[1], "-o", "g.csv")
    assert done.code == 1 and str(port) in done.err and contents(here) == {}
