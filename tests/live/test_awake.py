import pytest
import wakepy
from tests.live.simulated_camera import SimulatedCamera
from tests.live.test_live import Collector
from tests.sources.stand_in import wait_until

import gazeline
from gazeline.live import awake
from gazeline.live import live as live_module
from gazeline.procedures.steps import Scene


def modes():
    return [mode.name for mode in wakepy.global_modes()]


@pytest.fixture(autouse=True)
def at_once(monkeypatch):
    monkeypatch.setattr(awake, "DELAY_S", 0)


def test_the_display_stays_awake_until_released():
    with awake.Awake():
        wait_until(lambda: modes() == ["keep.presenting"])
    wait_until(lambda: not modes())


@pytest.mark.parametrize("stream", [False, True])
def test_an_empty_seat_keeps_the_display_awake_for_a_recording_but_not_for_a_stream(monkeypatch, stream):
    monkeypatch.setattr(live_module, "ABSENCE_S", 0.01)
    camera, sink = SimulatedCamera(monkeypatch), Collector()
    sink.drops_oldest = stream
    with gazeline.Live(0) as live:
        assert not modes()
        live.add_sink(sink)
        camera.show(Scene("position"))
        wait_until(lambda: modes() == ["keep.presenting"])
        camera.sitter.point_px = "away"
        for count in 2, 3:
            camera.show(Scene("position"))
            wait_until(lambda count=count: len(sink.frames) == count)
        wait_until(lambda: bool(modes()) != stream)
    wait_until(lambda: not modes())
