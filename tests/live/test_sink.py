import csv
import subprocess
import sys
import threading
from dataclasses import replace
from itertools import islice
from pathlib import Path

import pytest
from tests.live.test_live import Collector, SeesNobody
from tests.sources.clips import cards, write_clip
from tests.sources.stand_in import wait_until

import gazeline
from gazeline.live import sink as sink_module
from gazeline.live.sink import SHORT_QUEUE, SinkQueue

FRAMES = 30


class Stuck(Collector):
    """Slower than any sleep: no write returns until it is freed."""

    def __init__(self, drops_oldest=False):
        super().__init__()
        self.drops_oldest, self.freed, self.results, self.labels = drops_oldest, threading.Event(), [], []

    def write(self, tracked):
        assert self.freed.wait(60)
        self.results.append(tracked)
        super().write(tracked)

    def mark(self, label, time_s):
        self.labels.append(label)


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    return write_clip(tmp_path_factory.mktemp("sink") / "clip.mp4", cards(FRAMES), rate=100)


@pytest.fixture(scope="module")
def with_a_face(demo_clip):
    tracker = gazeline.Tracker()
    with gazeline.open_source(demo_clip) as source:
        return [tracker.track(frame) for frame in islice(source, 3)][-1]


def rows(path):
    return list(csv.DictReader(path.read_text().splitlines()))


def test_a_stuck_sink_delays_neither_tracking_nor_a_recording_and_then_gets_everything(clip, tmp_path):
    with gazeline.Live(None) as live:
        live.open(clip, paused=True).result()
        live.add_sink(stuck := Stuck())
        live.add_sink(recording := gazeline.Recording(tmp_path, live.tracker, live.source))
        live.pause(False)
        wait_until(lambda: live.status.state == "ended")
        live.remove_sink(recording)
        assert [int(row["frame"]) for row in rows(recording.path)] == list(range(FRAMES)) and not stuck.frames
        stuck.freed.set()
    assert ([frame.index for frame in stuck.frames], stuck.closed) == (list(range(FRAMES)), 1)


def test_a_stream_drops_its_oldest_results_but_no_marker(with_a_face):
    queue = SinkQueue(stream := Stuck(drops_oldest=True), pytest.fail, drawn=False, holds_back=False)
    for index in range(100):
        queue.write(replace(with_a_face, frame=replace(with_a_face.frame, index=index)))
        queue.call("mark", index, None)
    stream.freed.set()
    queue.finish()
    assert [frame.index for frame in stream.frames][-SHORT_QUEUE:] == list(range(100 - SHORT_QUEUE, 100))
    assert len(stream.frames) <= SHORT_QUEUE + 2 and stream.labels == list(range(100))


def test_a_sink_that_is_far_behind_keeps_every_row_and_bounded_pixels(with_a_face, monkeypatch):
    monkeypatch.setattr(sink_module, "MOST_PICTURE_BYTES", 5 * with_a_face.frame.pixels.most_bytes)
    queue = SinkQueue(stuck := Stuck(), pytest.fail, drawn=False, holds_back=False)
    for _ in range(100):
        queue.write(with_a_face)
    stuck.freed.set()
    queue.finish()
    assert [result.samples for result in stuck.results] == [with_a_face.samples] * 100
    whole = [result for result in stuck.results if result.frame.image.size or result.faces[0].observation.crop.size]
    assert 5 <= len(whole) <= 7


def test_a_burst_of_markers_costs_no_picture(with_a_face):
    queue = SinkQueue(stuck := Stuck(), pytest.fail, drawn=False, holds_back=False)
    for _ in range(3):
        queue.write(with_a_face)
        for index in range(1000):
            queue.call("mark", index, None)
    stuck.freed.set()
    queue.finish()
    assert stuck.results == [with_a_face] * 3 and len(stuck.labels) == 3000


def test_a_file_run_flat_out_waits_for_a_sink_that_holds_back(clip):
    ahead = []
    with gazeline.Live(None, tracker=SeesNobody()) as live:
        live.add_sink(stuck := Stuck(drops_oldest=True), holds_back=True)
        live.subscribe(lambda result: ahead.append(result.tracked.frame.index - len(stuck.frames)))
        live.open(clip, paced=False)
        wait_until(lambda: len(ahead) > SHORT_QUEUE)
        stuck.freed.set()
        wait_until(lambda: live.status.state == "ended")
    assert max(ahead) <= SHORT_QUEUE and [frame.index for frame in stuck.frames] == list(range(FRAMES))


def test_a_marker_reaches_every_recording_at_the_frame_that_was_newest(clip, tmp_path):
    with gazeline.Live(None) as live:
        live.open(clip, paused=True).result()
        recordings = [gazeline.Recording(tmp_path / name, live.tracker, live.source) for name in ("a.csv", "b.csv")]
        for sink in *recordings, Collector():
            live.add_sink(sink)
        live.subscribe(lambda result: result.tracked.frame.index == 12 and live.mark("go"))
        live.pause(False)
        wait_until(lambda: live.status.state == "ended")
    for recording in recordings:
        [marker] = rows(recording.path.with_suffix(".markers.csv"))
        assert (marker["label"], float(marker["time_s"])) == ("go", pytest.approx(0.12))


def test_a_program_that_ends_without_closing_loses_no_result(clip):
    program = f"""
import time, gazeline
from tests.live.test_live import SeesNobody
class Slow:
    def write(self, tracked):
        while live.status.state != "idle":
            time.sleep(0.01)
        print(tracked.frame.index)
    def close(self): print("closed")
live = gazeline.Live(None, tracker=SeesNobody())
live.add_sink(Slow())
live.open({str(clip)!r}, paced=False)
while live.status.state != "ended":
    time.sleep(0.01)
"""
    run = subprocess.run([sys.executable, "-c", program], cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert run.stdout.split() == [*map(str, range(FRAMES)), "closed"]


def test_removing_a_sink_that_failed_raises_its_error(clip):
    with gazeline.Live(None, tracker=SeesNobody()) as live:
        live.add_sink(full := Collector(room=0))
        live.open(clip)
        wait_until(lambda: full.closed)
        with pytest.raises(OSError, match="No space"):
            live.remove_sink(full)


def test_the_user_hears_once_that_pictures_are_being_left_out(clip, monkeypatch):
    monkeypatch.setattr(sink_module, "MOST_PICTURE_BYTES", 0)
    with gazeline.Live(None, tracker=SeesNobody()) as live:
        live.subscribe(on_message=(said := []).append)
        live.add_sink(stuck := Stuck())
        live.open(clip, paced=False)
        wait_until(lambda: live.status.state == "ended")
        stuck.freed.set()
    assert ["will lack some pictures" in message for message in said] == [True]
