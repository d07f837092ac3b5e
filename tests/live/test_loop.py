import pytest
from tests.sources.clips import cards, number_on, write_clip
from tests.sources.stand_in import StandIn, wait_until

from gazeline.live import loop as loop_module
from gazeline.live.loop import Loop
from gazeline.sources import webcam
from gazeline.tracker import Tracked


class SeesNobody:
    """A tracker that costs nothing."""

    profile = None
    resets = 0

    def track(self, frame):
        return Tracked(frame, ())

    def reset(self):
        self.resets += 1


class Collector:
    def __init__(self, room=None):
        self.frames, self.closed, self.room = [], 0, room

    def write(self, tracked):
        assert not self.closed
        if len(self.frames) == self.room:
            raise OSError(28, "No space left on device")
        self.frames.append(tracked.frame)

    def close(self):
        self.closed += 1


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    return write_clip(tmp_path_factory.mktemp("loop") / "clip.mp4", cards(30), rate=100)


@pytest.fixture
def loop():
    statuses = []
    with Loop(SeesNobody(), on_status=statuses.append) as loop:
        loop.statuses = statuses
        yield loop


def reaches(loop, state):
    wait_until(lambda: loop.statuses and loop.statuses[-1].state == state)


def test_a_sink_gets_every_frame_of_a_file_and_is_closed_once(loop, clip):
    loop.add_sink(sink := Collector())
    loop.open(clip)
    reaches(loop, "ended")
    loop.stop()
    loop.remove_sink(sink)
    assert [number_on(frame.image) for frame in sink.frames] == list(range(30))
    assert [status.state for status in loop.statuses] == ["opening", "running", "ended"]
    assert sink.closed == 1


def test_a_seek_while_paused_gives_one_frame_even_after_the_end(loop, clip):
    loop.open(clip)
    reaches(loop, "ended")
    loop.pause()
    loop.add_sink(sink := Collector())
    for count, time_s in enumerate([0.125, 0.035], 1):
        loop.seek(time_s)
        wait_until(lambda count=count: len(sink.frames) == count)
    assert loop.tracker.resets == 3
    loop.pause(False)
    reaches(loop, "ended")
    assert [number_on(frame.image) for frame in sink.frames] == [12, *range(3, 30)]


def test_a_sink_that_fails_is_dropped_and_the_others_go_on(loop, clip):
    failures = []
    loop.add_sink(full := Collector(room=2), failures.append)
    loop.add_sink(other := Collector())
    loop.open(clip)
    reaches(loop, "ended")
    assert (failures, full.closed, len(other.frames)) == (["No space left on device"], 1, 30)


def test_a_bad_file_fails_with_its_message_and_the_next_one_plays(loop, clip, tmp_path):
    loop.open(tmp_path / "gone.mp4")
    reaches(loop, "failed")
    assert "gone.mp4: no such file" in loop.status.message
    loop.open(clip)
    reaches(loop, "ended")


def test_a_camera_is_waited_for_lost_and_found_again(loop, monkeypatch):
    monkeypatch.setattr(loop_module, "RETRY_S", 0.01)
    monkeypatch.setattr(webcam, "STALL_S", 0.3)
    camera = StandIn(monkeypatch)
    camera.plugged = False
    loop.add_sink(sink := Collector())
    loop.open(0)
    for _ in range(2):
        wait_until(lambda: loop.status.message == "there is no camera 0")
        assert loop.newest is None
        camera.plugged = True
        reaches(loop, "running")
        camera.plugged = False
    loop.stop()
    assert any("unplugged" in status.message for status in loop.statuses)
    assert [frame.index for frame in sink.frames] == list(range(len(sink.frames)))
    wait_until(lambda: camera.held == 0)


def test_stopping_does_not_wait_for_a_stalled_camera(loop, monkeypatch):
    monkeypatch.setattr(webcam, "STALL_S", 3600)
    camera = StandIn(monkeypatch)
    loop.open(0)
    reaches(loop, "running")
    camera.flowing.clear()
    loop.stop()
    camera.flowing.set()
    wait_until(lambda: camera.held == 0)


def test_two_hundred_switches_leave_nothing_open(loop, clip, monkeypatch):
    camera = StandIn(monkeypatch, period_s=0.001)
    for switch in range(200):
        loop.open([clip, 0][switch % 2])
        if switch % 3:
            wait_until(lambda live=bool(switch % 2): (s := loop.source) and s.live == live and loop.newest)
    loop.open(clip)
    wait_until(lambda: loop.status.state == "ended" and loop.source and not loop.source.live)
    wait_until(lambda: camera.held == 0)
    assert {status.state for status in loop.statuses} <= {"opening", "running", "ended"}
