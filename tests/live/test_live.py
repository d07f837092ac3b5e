import threading

import pytest
from tests.sources.clips import cards, number_on, write_clip
from tests.sources.stand_in import StandIn, wait_until

from gazeline.live import playback
from gazeline.live.live import Live
from gazeline.sources import open_source, webcam
from gazeline.tracker import Tracked


class SeesNobody:
    """A tracker that costs nothing."""

    profile = None
    resets = 0

    def observe(self, frame):
        return frame, []

    def track(self, frame, observations=()):
        return Tracked(frame, ())

    from_observations = track

    def prepare(self, observations):
        pass

    def begin(self, source):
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
    return write_clip(tmp_path_factory.mktemp("live") / "clip.mp4", cards(30), rate=100)


@pytest.fixture
def live():
    statuses = []
    with Live(None, tracker=SeesNobody()) as live:
        live.subscribe(on_status=statuses.append)
        live.statuses = statuses
        yield live


def reaches(live, state):
    wait_until(lambda: live.statuses and live.statuses[-1].state == state)


def test_a_sink_gets_every_frame_of_a_file_and_is_closed_once(live, clip):
    live.add_sink(sink := Collector())
    live.open(clip)
    reaches(live, "ended")
    live.close()
    live.remove_sink(sink)
    assert [number_on(frame.image) for frame in sink.frames] == list(range(30))
    assert [status.state for status in live.statuses] == ["opening", "running", "ended"]
    assert sink.closed == 1


def test_a_seek_while_paused_gives_one_frame_even_after_the_end(live, clip):
    live.open(clip)
    reaches(live, "ended")
    live.pause()
    live.add_sink(sink := Collector())
    for count, time_s in enumerate([0.125, 0.035], 1):
        live.seek(time_s)
        wait_until(lambda count=count: len(sink.frames) == count)
    assert live.tracker.resets == 3
    live.pause(False)
    reaches(live, "ended")
    live.close()
    assert [number_on(frame.image) for frame in sink.frames] == [12, *range(3, 30)]


def test_a_sink_that_fails_is_dropped_and_the_others_go_on(live, clip):
    failures = []
    live.add_sink(full := Collector(room=2), failures.append)
    live.add_sink(other := Collector())
    live.open(clip)
    reaches(live, "ended")
    live.close()
    assert (failures, full.closed, len(other.frames)) == (["No space left on device"], 1, 30)


def test_a_bad_file_fails_with_its_message_and_the_next_one_plays(live, clip, tmp_path):
    live.open(tmp_path / "gone.mp4")
    reaches(live, "failed")
    assert "gone.mp4: no such file" in live.status.message
    live.open(clip)
    reaches(live, "ended")


def test_a_camera_is_waited_for_lost_and_found_again(live, monkeypatch):
    monkeypatch.setattr(playback, "RETRY_S", 0.01)
    monkeypatch.setattr(webcam, "STALL_S", 0.3)
    camera = StandIn(monkeypatch)
    camera.plugged = False
    live.add_sink(sink := Collector())
    live.open(0)
    for _ in range(2):
        wait_until(lambda: live.status.message == "there is no camera 0")
        assert live.newest is None
        camera.plugged = True
        reaches(live, "running")
        camera.plugged = False
    live.close()
    assert any("unplugged" in status.message for status in live.statuses)
    assert [frame.index for frame in sink.frames] == list(range(len(sink.frames)))
    wait_until(lambda: camera.held == 0)


def test_stopping_does_not_wait_for_a_stalled_camera(live, monkeypatch):
    monkeypatch.setattr(webcam, "STALL_S", 3600)
    camera = StandIn(monkeypatch)
    live.open(0)
    reaches(live, "running")
    camera.flowing.clear()
    live.close()
    camera.flowing.set()
    wait_until(lambda: camera.held == 0)


def test_two_hundred_switches_leave_nothing_open(live, clip, monkeypatch):
    camera = StandIn(monkeypatch, period_s=0.001)
    for switch in range(200):
        live.open([clip, 0][switch % 2])
        if switch % 3:
            wait_until(lambda camera=bool(switch % 2): (s := live.source) and s.live == camera and live.newest)
    live.open(clip)
    wait_until(lambda: live.status.state == "ended" and live.source and not live.source.live)
    wait_until(lambda: camera.held == 0)
    assert {status.state for status in live.statuses} <= {"opening", "running", "ended"}


def test_every_listener_hears_until_it_ends_its_subscription(live, clip):
    first, second = [], []
    live.subscribe(first.append)
    end = live.subscribe(lambda result: second.append(result) or end())
    live.open(clip, paced=False)
    reaches(live, "ended")
    assert ([result.tracked.frame.index for result in first], second) == (list(range(30)), first[:1])


def test_a_listener_may_close_it_and_then_nothing_opens(live, clip):
    live.add_sink(sink := Collector())
    live.subscribe(lambda result: result.tracked.frame.index == 5 and live.close())
    live.open(clip, paced=False)
    wait_until(lambda: sink.closed)
    assert len(sink.frames) == 6 and not live.running
    assert live.open(clip).result(0).state == "idle"


def test_a_source_opened_paused_is_ready_and_loses_no_frame(live, clip):
    assert live.open(clip, paced=False, paused=True).result(20).state == "ready"
    live.add_sink(sink := Collector())
    live.pause(False)
    reaches(live, "ended")
    live.close()
    assert [frame.index for frame in sink.frames] == list(range(30))


def test_a_camera_that_is_slow_to_open_holds_up_neither_another_source_nor_closing(live, clip, monkeypatch):
    camera, entered, allowed = StandIn(monkeypatch), threading.Semaphore(0), threading.Event()

    def open_slowly(spec, settings):
        if spec == 0:
            entered.release()
            assert allowed.wait(60)
        return open_source(spec, settings)

    monkeypatch.setattr(playback, "open_source", open_slowly)
    first = live.open(0)
    entered.acquire()
    live.open(clip, paced=False)
    reaches(live, "ended")
    second = live.open(0)
    entered.acquire()
    live.close()
    allowed.set()
    assert first.result(0).state == second.result(0).state == "idle"
    wait_until(lambda: camera.starts >= 2 and camera.held == 0)


def test_a_file_read_ahead_can_be_sought_in(live, clip):
    live.open(clip, paced=False, paused=True).result(20)
    live.add_sink(sink := Collector())
    live.seek(0.2)
    live.pause(False)
    reaches(live, "ended")
    live.close()
    assert [number_on(frame.image) for frame in sink.frames] == list(range(20, 30))
