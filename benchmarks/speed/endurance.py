"""An hour of frames through the real window while it records, then 200 source switches: does anything grow?

    xvfb-run -a python -m benchmarks speed endurance [VIDEO] [--minutes 60] [--switches 200]

The video, by default the demo clip, is played over and over as fast as the window paints, and every frame is
painted. A minute is 1,800 frames. Meanwhile the screen is recorded too, the head moves the pointer, and clients of
both servers come and go. It fails if memory grows by more than the allowance. Linux only.
"""

import argparse
import os
import socket
import sys
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import count
from pathlib import Path
from threading import Event, Semaphore

import cv2
from PySide6.QtCore import QEventLoop, QTimer
from websockets.sync.client import connect

import gazeline.live.playback
from benchmarks.speed._command import memory_mb
from benchmarks.speed._measuring import free_port
from gazeline.sources import Source, open_source
from gazeline.sources.clock import now_s
from gazeline.sources.frame import Frame
from gazeline.streams.address import THIS_COMPUTER, Address
from gazeline.streams.settings import StreamSettings
from gazeline.tracker import Tracker
from gazeline.ui.demo import DEMO_CLIP
from gazeline.ui.launch import application
from gazeline.ui.window import MainWindow

RATE_HZ = 30
ALLOWANCE_MB = 20


class EndlessCamera(Source):
    """A video as a camera that gives its next frame as soon as the last one is painted."""

    live = True

    def __init__(self, video: Path) -> None:
        super().__init__("endless camera")
        self.painted = 0
        self._video, self._turn = video, Semaphore()

    def count_paint(self) -> None:
        self.painted += 1
        self._turn.release()

    def __iter__(self) -> Iterator[Frame]:
        numbers, start_s = count(), now_s()
        while True:
            with open_source(self._video) as clip:
                for frame in clip:
                    self._turn.acquire(timeout=1)
                    yield replace(frame, time_s=start_s + next(numbers) / RATE_HZ)


def wait_until(condition: Callable[[], object]) -> None:
    events, timer = QEventLoop(), QTimer(interval=20)
    timer.timeout.connect(lambda: condition() and events.quit())
    timer.start()
    events.exec()
    timer.stop()


def report(title: str) -> float:
    threads, files = (len(list(Path("/proc/self", kind).iterdir())) for kind in ("task", "fd"))
    print(f"{title:>16}  {memory_mb('VmRSS'):6.1f} MB  {threads} threads  {files} open files", flush=True)
    return memory_mb("VmRSS")


def visit(open_gaze_port: int, websocket_port: int, over: Event) -> int:
    """How often a pair of clients came, left a marker, read a little, and left a second later with the rest unread."""
    visits = 0
    while not over.is_set():
        visits += 1
        with (
            socket.create_connection((THIS_COMPUTER, open_gaze_port), 60) as program,
            connect(f"ws://{THIS_COMPUTER}:{websocket_port}", proxy=None, max_queue=None) as page,
        ):
            for name in "POG_BEST", "DATA":
                program.sendall(f'<SET ID="ENABLE_SEND_{name}" STATE="1" />\r\n'.encode())
            page.send('{"marker": "visit"}')
            program.recv(4096), page.recv(60)
            over.wait(1)
    return visits


def play(window: MainWindow, video: Path, minutes: float) -> float:
    """The growth in MB after the first tenth, which fills the caches."""
    camera = EndlessCamera(video)
    window.view.painted.connect(lambda: camera.count_paint())
    gazeline.live.playback.open_source = lambda spec, settings: camera  # type: ignore[assignment, misc]
    window.sources.open(video)
    wait_until(lambda: camera.painted)
    gazeline.live.playback.open_source = open_source
    window.recorder.screen_video.setChecked(True)
    window.recorder.start()
    ports, over, sizes_mb = (free_port(), free_port()), Event(), []
    window.streams.start(StreamSettings(Address(ports[0]), Address(ports[1])))
    window.pointer.start("head", None)
    with ThreadPoolExecutor(1) as clients:
        visits = clients.submit(visit, *ports, over)
        try:
            for tenth in range(1, 11):
                wait_until(lambda tenth=tenth: camera.painted >= tenth * minutes * 6 * RATE_HZ)  # type: ignore[misc]
                sizes_mb.append(report(f"{camera.painted} frames"))
        finally:
            over.set()
        wait_until(visits.done)
    print(f"{visits.result()} visits by clients; {window.recorder.sign()}")
    if not window.recorder.capture:
        sys.exit("the screen was not recorded to the end")
    window.recorder.stop()
    return sizes_mb[-1] - sizes_mb[0]


def switch(window: MainWindow, video: Path, switches: int, folder: Path) -> float:
    """Between a video, a picture and a missing file, each time until it is shown. The growth after the first tenth."""
    cv2.imwrite(str(folder / "still.png"), next(iter(EndlessCamera(video))).image)
    specs, sizes_mb = [folder / "missing.mp4", video, folder / "still.png"], []
    for number in range(1, switches + 1):
        before = window.view.tracked
        window.sources.open(spec := specs[(number - 1) % 3])
        if spec.exists():
            wait_until(lambda before=before: window.view.tracked not in (None, before))  # type: ignore[misc]
        else:
            wait_until(lambda: window.player.status.state == "failed")
        if spec == video and number + 3 > (len(sizes_mb) + 1) * switches / 10:
            sizes_mb.append(report(f"{number} switches"))
    return sizes_mb[-1] - sizes_mb[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("video", type=Path, nargs="?", default=DEMO_CLIP)
    parser.add_argument("--minutes", type=float, default=60)
    parser.add_argument("--switches", type=int, default=200)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        os.environ["GAZELINE_HOME"] = home
        application()
        window = MainWindow(Tracker())
        window.host.settings.setValue("record/folder", home)
        window.show()
        growths_mb = play(window, given.video, given.minutes), switch(window, given.video, given.switches, Path(home))
        window.close()
    print("growth: {:+.1f} MB while playing, {:+.1f} MB while switching".format(*growths_mb))
    sys.exit(max(growths_mb) > ALLOWANCE_MB)
