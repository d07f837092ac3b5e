import json
import os
import signal
import socket
import subprocess
import sys
import threading
import time

import av
import pytest
from tests.sources.clips import cards, write_clip
from tests.sources.stand_in import wait_until
from tests.streams.stand_ins import free_port

from gazeline.cli import window
from gazeline.ui import launch
from gazeline.ui.demo import DEMO_CLIP

COMMAND = [sys.executable, "-c", "from gazeline.cli.main import main; main()"]


@pytest.fixture
def clip(tmp_path):
    return write_clip(tmp_path / "cards.mp4", cards(5))


@pytest.fixture
def no_display(monkeypatch):
    monkeypatch.setattr(window, "has_display", lambda: False)


def test_with_no_display_a_source_goes_to_standard_output(cli, clip, no_display):
    finished = cli(clip)
    assert finished.code == 0 and "no display" in finished.err
    assert [line.partition(",")[0] for line in finished.out.splitlines()] == ["frame", *"01234"]


def test_with_no_display_a_recording_is_not_taken_for_a_video(cli, no_display):
    finished = cli("P01.csv")
    assert (finished.code, finished.err) == (1, "gazeline: P01.csv: replaying a recording needs a display\n")


def test_with_no_display_the_demo_goes_to_a_new_overlay_video(cli, clip, no_display, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(window, "DEMO_CLIP", clip)
    (tmp_path / "gazeline-demo.mp4").write_text("mine")
    finished = cli()
    assert finished.code == 0 and "gazeline-demo-2.mp4" in finished.err
    assert (tmp_path / "gazeline-demo.mp4").read_text() == "mine"
    with av.open("gazeline-demo-2.mp4") as video:
        assert sum(1 for _ in video.decode(video=0)) == 5


@pytest.mark.parametrize("name", ["text.mp4", "text.png", "missing.mp4"])
def test_a_bad_file_gets_one_line_and_no_window(cli, tmp_path, name):
    if name.startswith("text"):
        (tmp_path / name).write_text("hello")
    finished = cli(tmp_path / name)
    assert finished.code == 1
    [line] = finished.err.splitlines()
    assert name in line


def test_a_display_that_qt_cannot_use_gets_a_message_and_no_abort():
    unusable = os.environ | {"QT_QPA_PLATFORM": "no-such-platform"}
    run = subprocess.run([*COMMAND, DEMO_CLIP], env=unusable, capture_output=True, text=True, timeout=60)
    assert run.returncode == 1
    assert "`gazeline track` needs none" in run.stderr


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot send Ctrl-C to one process")
def test_ctrl_c_closes_the_window_in_good_order(home):
    settings = home / "window.ini"
    with subprocess.Popen([*COMMAND, DEMO_CLIP], stderr=subprocess.PIPE, text=True) as process:
        try:
            # Qt first writes the settings from its event loop.
            while not settings.exists() and process.poll() is None:
                time.sleep(0.05)
            process.send_signal(signal.SIGINT)
            assert process.wait(30) == 0
        finally:
            process.kill()
        assert "Traceback" not in process.stderr.read()
    assert "geometry" in settings.read_text()


def test_with_a_server_the_window_plays_a_file_whole_for_its_first_client(cli, clip, qapp, monkeypatch):
    from websockets.sync.client import connect

    port, frames, windows, run_window = free_port(), [], [], launch.run_window

    def run_noting(spec, tracker, settings, then):
        run_window(spec, tracker, settings, lambda main: (then(main), windows.append(main)))

    def client():
        try:
            wait_until(lambda: windows)
            with connect(f"ws://127.0.0.1:{port}", proxy=None) as line:
                while frames[-1:] != [4]:
                    frames.append(json.loads(line.recv(30))["frame"])
        finally:
            os.kill(os.getpid(), signal.SIGINT)

    monkeypatch.setattr(launch, "run_window", run_noting)
    (thread := threading.Thread(target=client)).start()
    assert cli(clip, "--websocket", port).code == 0
    thread.join()
    assert frames == [0, 1, 2, 3, 4]


def test_a_port_in_use_ends_the_window_with_one_line(cli, clip, qapp):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        finished = cli(clip, "--open-gaze", port := taken.getsockname()[1])
    [line] = finished.err.splitlines()
    assert finished.code == 1 and str(port) in line
